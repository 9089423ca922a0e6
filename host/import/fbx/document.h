// The objects of an FBX file that place, deform and animate its meshes, and the connections among them.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include <warpath/scene.h>

#include "host/import/fbx/records.h"

namespace warpath::import::fbx {

struct Object {
  std::string_view kind;   // such as "Model" or "Deformer"
  std::string_view label;  // its name and its class
  std::string_view type;   // such as "Mesh" or "Skin"
  std::map<std::string_view, Record> properties;
  std::map<std::string_view, Record> records;         // the first of each name among its other children and theirs
  const Object* defaults = nullptr;                   // the file's template for its properties
  std::vector<const Object*> sources;                 // the objects connected to it, in the file's order
  std::vector<const Object*> layers;                  // the display layers that it is connected to
  std::map<std::string_view, const Object*> drivers;  // of a curve node: its curves, by component

  // Of a curve node: an object, which is null if it is not read, and its property.
  std::pair<const Object*, std::string_view> driven{};

  // Of a curve: the children of its "Pre-Extrapolation" and "Post-Extrapolation", by that name and their own.
  std::map<std::pair<std::string_view, std::string_view>, Record> extrapolation;

  // Its properties.
  double number(std::string_view name, double fallback) const;
  Double3 vector(std::string_view name, const Double3& fallback = {}) const;

  // An absent record has no fields.
  Record record(std::string_view name) const;

  // An empty `source_type` stands for any.
  std::vector<const Object*> sources_of(std::string_view source_kind, std::string_view source_type = {}) const;
};

class Document {
 public:
  // `bytes` must outlive this, and have passed precheck().
  explicit Document(std::string_view bytes);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Object& root() const { return objects_.at(0); }
  const std::map<std::uint64_t, Object>& objects() const { return objects_; }
  double metres_per_unit() const { return settings_.number("UnitScaleFactor", 1) / 100; }
  double ticks_per_second() const { return ticks_per_second_; }
  const std::vector<const Object*>& takes() const { return takes_; }  // those that have curves, in order

  // The LocalTime record of that name in the section "Takes": a start and a stop. It has no fields if there is none.
  Record listed_range(std::string_view take) const;

 private:
  Object* open(const Record& record, std::string_view section);
  void connect_to_property(const Record& connection);

  std::map<std::uint64_t, Object> objects_{{0, {}}};
  Object settings_;
  Object model_defaults_;
  std::vector<const Object*> takes_;
  std::map<std::string_view, Object> listed_takes_;  // by name
  double ticks_per_second_ = 46186158000;
};

}  // namespace warpath::import::fbx
