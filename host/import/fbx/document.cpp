#include "host/import/fbx/document.h"

#include <algorithm>

#include "host/import/diagnose.h"

namespace warpath::import::fbx {
namespace {

// A property has a name, two types and flags before its value.
constexpr std::size_t first_value = 4;

const Record* find_property(const Object* object, std::string_view name) {
  for (; object != nullptr; object = object->defaults) {
    if (const auto entry = object->properties.find(name); entry != object->properties.end()) return &entry->second;
  }
  return nullptr;
}

}  // namespace

double Object::number(std::string_view name, double fallback) const {
  const Record* property = find_property(this, name);
  return property != nullptr ? property->field(first_value).number : fallback;
}

Double3 Object::vector(std::string_view name, const Double3& fallback) const {
  const Record* property = find_property(this, name);
  if (property == nullptr) return fallback;
  const auto value = [&](std::size_t axis) { return property->field(first_value + axis).number; };
  return {value(0), value(1), value(2)};
}

Record Object::record(std::string_view name) const {
  const auto entry = records.find(name);
  return entry != records.end() ? entry->second : Record{};
}

std::vector<const Object*> Object::sources_of(std::string_view source_kind, std::string_view source_type) const {
  std::vector<const Object*> found;
  std::ranges::copy_if(sources, std::back_inserter(found), [&](const Object* source) {
    return source->kind == source_kind && (source_type.empty() || source->type == source_type);
  });
  return found;
}

Document::Document(std::string_view bytes) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> connections;
  std::string_view section;
  Object* current = nullptr;
  std::size_t depth = 0;  // of the current object
  for_each_record(bytes, [&](const Record& record) {
    if (record.depth == 0) section = record.name;
    if (current == nullptr || record.depth <= depth) {
      current = open(record, section);
      depth = record.depth;
    } else if (record.name == "P") {
      current->properties.try_emplace(record.field(0).text, record);
    } else if (record.depth <= depth + 2) {
      current->records.try_emplace(record.name, record);
    }
    if (joins_objects(record)) connections.emplace_back(record.field(1).id, record.field(2).id);
  });
  for (const auto& [source, destination] : connections) {
    if (source == 0 || !objects_.contains(source) || !objects_.contains(destination)) continue;
    objects_[destination].sources.push_back(&objects_[source]);
    if (objects_[destination].type == "DisplayLayer") objects_[source].layers.push_back(&objects_[destination]);
  }
}

// Null if the record is not an object that is needed.
Object* Document::open(const Record& record, std::string_view section) {
  if (record.name == "GlobalSettings" && record.depth == 0) return &settings_;
  if (record.name == "PropertyTemplate" && record.field(0).text == "FbxNode") return &model_defaults_;
  if (section != "Objects" || record.depth != 1) return nullptr;
  if (!is_one_of(record.name, {"Model", "Geometry", "Deformer", "CollectionExclusive"})) return nullptr;
  return &(objects_[record.field(0).id] = {.kind = record.name,
                                           .type = record.field(2).text,
                                           .defaults = record.name == "Model" ? &model_defaults_ : nullptr});
}

}  // namespace warpath::import::fbx
