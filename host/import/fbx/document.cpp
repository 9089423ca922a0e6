#include "host/import/fbx/document.h"

#include <algorithm>

#include "host/import/diagnose.h"

namespace warpath::import::fbx {
namespace {

// A property has a name, two types and flags before its value.
constexpr std::size_t first_value = 4;

// Since FBX 2019, any other `TCDefinition` in the header chooses a longer tick.
constexpr double old_time_code = 127;

const Record* find_property(const Object* object, std::string_view name) {
  for (; object != nullptr; object = object->defaults) {
    if (const auto entry = object->properties.find(name); entry != object->properties.end()) return &entry->second;
  }
  return nullptr;
}

bool has_curves(const Object& take) {
  return std::ranges::any_of(take.sources, [](const Object* layer) {
    return std::ranges::any_of(layer->sources, [](const Object* node) { return !node->drivers.empty(); });
  });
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
  std::vector<Record> to_properties;
  std::string_view section;
  std::string_view child;  // the current object's latest
  Object* current = nullptr;
  std::size_t depth = 0;  // of the current object
  for_each_record(bytes, [&](const Record& record) {
    if (record.depth == 0) section = record.name;
    if (current == nullptr || record.depth <= depth) {
      current = open(record, section);
      depth = record.depth;
    } else if (record.name == "P") {
      current->properties.try_emplace(record.field(0).text, record);
    } else if (record.depth == depth + 2 && child.ends_with("-Extrapolation")) {
      current->extrapolation.try_emplace({child, record.name}, record);
    } else if (record.depth <= depth + 2) {
      if (record.depth == depth + 1) child = record.name;
      current->records.try_emplace(record.name, record);
    }
    if (joins_objects(record)) connections.emplace_back(record.field(1).id, record.field(2).id);
    if (record.name == "C" && record.field(0).text == "OP") to_properties.push_back(record);
    if (record.name == "TCDefinition" && record.field(0).number != old_time_code) ticks_per_second_ = 141120000;
  });
  for (const Record& connection : to_properties) connect_to_property(connection);
  for (const auto& [source, destination] : connections) {
    if (source == 0 || !objects_.contains(source) || !objects_.contains(destination)) continue;
    objects_[destination].sources.push_back(&objects_[source]);
    if (objects_[destination].type == "DisplayLayer") objects_[source].layers.push_back(&objects_[destination]);
  }
  // Exporters write an empty take, and often before the real one.
  std::erase_if(takes_, [](const Object* take) { return !has_curves(*take); });
}

Record Document::listed_range(std::string_view take) const {
  const auto entry = listed_takes_.find(take);
  return entry != listed_takes_.end() ? entry->second.record("LocalTime") : Record{};
}

void Document::connect_to_property(const Record& connection) {
  const auto source = objects_.find(connection.field(1).id);
  if (source == objects_.end()) return;
  const auto found = objects_.find(connection.field(2).id);
  Object* const destination = found != objects_.end() ? &found->second : nullptr;
  const std::string_view property = connection.field(3).text;
  if (source->second.kind == "AnimationCurveNode") source->second.driven = {destination, property};
  if (source->second.kind == "AnimationCurve" && destination != nullptr)
    destination->drivers.try_emplace(property, &source->second);
}

// Null if the record is not an object that is needed.
Object* Document::open(const Record& record, std::string_view section) {
  if (record.name == "GlobalSettings" && record.depth == 0) return &settings_;
  if (record.name == "PropertyTemplate" && record.field(0).text == "FbxNode") return &model_defaults_;
  if (section == "Takes" && record.name == "Take") return &listed_takes_[record.field(0).text];
  if (section != "Objects" || record.depth != 1) return nullptr;
  if (!is_one_of(record.name, {"Model", "Geometry", "Deformer", "CollectionExclusive", "AnimationStack",
                               "AnimationLayer", "AnimationCurveNode", "AnimationCurve"}))
    return nullptr;
  Object& object = objects_[record.field(0).id] = {.kind = record.name,
                                                   .label = record.field(1).text,
                                                   .type = record.field(2).text,
                                                   .defaults = record.name == "Model" ? &model_defaults_ : nullptr};
  if (object.kind == "AnimationStack") takes_.push_back(&object);
  return &object;
}

}  // namespace warpath::import::fbx
