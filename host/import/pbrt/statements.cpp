#include "host/import/pbrt/statements.h"

#include <utility>

#include "host/import/description/transforms.h"
#include "host/import/diagnose.h"
#include "host/import/pbrt/tokens.h"

namespace warpath::import::pbrt {
namespace {

struct GraphicsState {
  Transform transform;
  bool moves_start = true;  // false while only the transform at the end of the shutter changes
  bool is_reversed = false;
  SharedEntity material, area_light;
  std::optional<Reference> named_material;
  Reference inside_medium, outside_medium;
  std::map<std::string, SharedEntity> defaults;  // by the target of their Attribute statements
};

struct Block {
  Location where;
  std::string kind;  // Attribute, Transform, Object or Import
  GraphicsState outside;
};

class Parser {
 public:
  explicit Parser(Sources& sources) : sources_(sources), shapes_(&result_.shapes) {
    const Location start = sources.start();
    result_.film = {start, "film", "rgb"};
    result_.sampler = {start, "sampler", "zsobol"};
    result_.filter = {start, "filter", "gaussian"};
    result_.integrator = {start, "integrator", "volpath"};
  }

  Statements parse() && {
    sources_.parse_main([this](const SourceFile& file, std::string_view text) { parse_file(file, text); });
    if (!blocks_.empty()) fail_for_open_block();
    return std::move(result_);
  }

 private:
  void parse_file(const SourceFile& file, std::string_view text) {
    for (Tokens tokens(file, text); !tokens.at_end();) {
      where_ = tokens.where();
      const std::string_view word = tokens.word();
      if (!read_transform(word, tokens) && !read_structure(word, tokens) && !read_state(word, tokens) &&
          !read_definition(word, tokens) && !read_option(word, tokens)) {
        where_.fail(quote(word) + " is not a statement of pbrt-v4; correct it");
      }
    }
  }

  Entity entity(const char* kind, Tokens& tokens, const char* target = "") {
    where_.check(statement_limit, ++entities_);
    Entity made{where_, kind, tokens.string(), "", tokens.parameters()};
    if (const auto found = state_.defaults.find(target); found != state_.defaults.end()) made.defaults = found->second;
    return made;
  }

  void set_transform(const Transform& transform) {
    if (state_.moves_start) {
      state_.transform = transform;
    } else {
      sources_.warn(where_, "motion is left out; everything stays where it is when the shutter opens");
    }
  }

  Transform matrix(Tokens& tokens) {
    const std::vector<double> m = tokens.numbers(16);
    if (m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] == 0) {
      where_.fail("the matrix is not affine; give it by columns, with the translation in the last");
    }
    const auto part = [&](std::size_t i) { return Double3{m[4 * i], m[4 * i + 1], m[4 * i + 2]} * (1 / m[15]); };
    return from_columns(part(0), part(1), part(2), part(3));
  }

  bool read_transform(std::string_view word, Tokens& tokens) {
    if (word == "Identity") {
      set_transform({});
    } else if (word == "Translate") {
      set_transform(state_.transform * translation_by(tokens.triple()));
    } else if (word == "Scale") {
      set_transform(state_.transform * scaling_by(tokens.triple()));
    } else if (word == "Rotate") {
      const double degrees = tokens.number();
      set_transform(state_.transform * rotation_by(degrees, unit(tokens.triple())));
    } else if (word == "LookAt") {
      const auto [eye, target, up] = std::array{tokens.triple(), tokens.triple(), tokens.triple()};
      const std::optional<Transform> view = looking_at(eye, target, up);
      if (!view) where_.fail("LookAt has no direction, or one along its up vector; correct it");
      set_transform(state_.transform * inverse(*view));
    } else if (word == "Transform") {
      set_transform(matrix(tokens));
    } else if (word == "ConcatTransform") {
      set_transform(state_.transform * matrix(tokens));
    } else if (word == "CoordinateSystem") {
      systems_[tokens.string()] = state_.transform;
    } else if (word == "CoordSysTransform") {
      const std::string name = tokens.string();
      if (systems_.contains(name)) {
        state_.transform = systems_[name];
      } else {
        sources_.warn(where_, fmt::format("there is no coordinate system {}, so the transform stays", quote(name)));
      }
    } else if (word == "ActiveTransform") {
      const std::string_view time = tokens.word();
      if (!is_one_of(time, {"All", "StartTime", "EndTime"}))
        where_.fail("ActiveTransform has no such time; give All, StartTime or EndTime");
      state_.moves_start = time != "EndTime";
    } else if (word == "TransformTimes") {
      tokens.numbers(2);
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void fail_for_open_block() const {
    const Block& block = blocks_.back();
    block.where.fail(fmt::format("{0}Begin has no {0}End, so the file may be truncated; add it", block.kind));
  }

  void begin_block(std::string_view kind) {
    where_.check(depth_limit, blocks_.size() + 1);
    blocks_.push_back({where_, std::string(kind), state_});
  }

  void end_block(std::string_view kind) {
    if (kind == "Import" && blocks_.back().kind != kind) fail_for_open_block();
    if (blocks_.empty() || blocks_.back().kind != kind)
      where_.fail(fmt::format("{0}End has no {0}Begin; remove it", kind));
    if (kind == "Transform") {
      state_.transform = blocks_.back().outside.transform;
    } else {
      state_ = std::move(blocks_.back().outside);
    }
    blocks_.pop_back();
  }

  void include(const std::string& name) {
    const Location where = where_;
    sources_.include(where, name, [this](const SourceFile& file, std::string_view text) { parse_file(file, text); });
  }

  bool read_structure(std::string_view word, Tokens& tokens) {
    if (word == "AttributeBegin" || word == "TransformBegin") {
      begin_block(word.substr(0, word.find("Begin")));
    } else if (word == "AttributeEnd" || word == "TransformEnd") {
      end_block(word.substr(0, word.find("End")));
    } else if (word == "ObjectBegin") {
      if (shapes_ != &result_.shapes) where_.fail("ObjectBegin stands inside another object; end that first");
      begin_block("Object");
      shapes_ = &define(result_.objects, tokens.string(), "object");
    } else if (word == "ObjectEnd") {
      end_block("Object");
      shapes_ = &result_.shapes;
    } else if (word == "ObjectInstance") {
      if (shapes_ != &result_.shapes) where_.fail("ObjectInstance stands inside an object; move it out");
      where_.check(instance_limit, result_.instances.size() + 1);
      result_.instances.emplace_back(Reference{where_, tokens.string()}, state_.transform);
    } else if (word == "Include") {
      include(tokens.string());
    } else if (word == "Import") {
      begin_block("Import");
      include(tokens.string());
      end_block("Import");
    } else if (word == "WorldBegin") {
      if (std::exchange(is_in_world_, true)) where_.fail("there is a second WorldBegin; remove it");
      if (!result_.camera) result_.camera = Placed{{where_, "camera", "perspective"}};
      systems_["world"] = state_.transform = {};
      state_.moves_start = true;
    } else {
      return word == "WorldEnd";
    }
    return true;
  }

  void add_defaults(Tokens& tokens) {
    Entity added = entity("attribute", tokens);
    if (!is_one_of(added.type, {"shape", "light", "material", "medium", "texture"})) {
      where_.fail("Attribute is for a shape, light, material, medium or texture; name one of those");
    }
    SharedEntity& defaults = state_.defaults[added.type];
    added.defaults = defaults;
    std::size_t count = 0;
    for (const Entity* each = &added; each != nullptr; each = each->defaults.get()) count += each->parameters.size();
    where_.check(parameter_limit, count);
    if (!added.parameters.empty()) defaults = std::make_shared<Entity>(std::move(added));
  }

  bool read_state(std::string_view word, Tokens& tokens) {
    if (word == "ReverseOrientation") {
      state_.is_reversed = !state_.is_reversed;
    } else if (word == "Material") {
      state_.material = std::make_shared<Entity>(entity("material", tokens, "material"));
      state_.named_material.reset();
    } else if (word == "NamedMaterial") {
      state_.material.reset();
      state_.named_material = {where_, tokens.string()};
    } else if (word == "AreaLightSource") {
      state_.area_light = std::make_shared<Entity>(entity("area light", tokens, "light"));
    } else if (word == "MediumInterface") {
      state_.inside_medium = {where_, tokens.string()};
      state_.outside_medium = {where_, tokens.at_string() ? tokens.string() : state_.inside_medium.name};
    } else if (word == "Attribute") {
      add_defaults(tokens);
    } else if (word == "ColorSpace") {
      if (tokens.string() != "srgb") sources_.warn(where_, "the colour space is ignored, and colours are read as sRGB");
    } else {
      return false;
    }
    return true;
  }

  template <typename Value>
  Value& define(std::map<std::string, Value>& names, const std::string& name, const char* kind) {
    where_.check(statement_limit, ++entities_);
    const auto [entry, added] = names.try_emplace(name);
    if (!added) where_.fail(fmt::format("the {} {} is defined twice; rename one", kind, quote(name)));
    return entry->second;
  }

  bool read_definition(std::string_view word, Tokens& tokens) {
    if (word == "Shape") {
      shapes_->push_back({{entity("shape", tokens, "shape"), state_.transform},
                          state_.is_reversed,
                          state_.material,
                          state_.named_material,
                          state_.area_light,
                          state_.inside_medium,
                          state_.outside_medium});
    } else if (word == "LightSource") {
      result_.lights.push_back({entity("light", tokens, "light"), state_.transform});
    } else if (word == "MakeNamedMaterial" || word == "MakeNamedMedium") {
      const bool is_material = word == "MakeNamedMaterial";
      const char* kind = is_material ? "material" : "medium";
      Entity named = entity(kind, tokens, kind);
      named.name = named.type;
      named.type = named.require("type").word();
      if (is_material) {
        define(result_.materials, named.name, kind) = named;
      } else {
        Placed& medium = define(result_.media, named.name, kind);
        medium = {std::move(named), state_.transform};
      }
    } else if (word == "Texture") {
      const std::string name = tokens.string();
      const std::string type = tokens.string();
      if (!is_one_of(type, {"float", "spectrum", "color"})) where_.fail("a texture is a float or a spectrum; name one");
      Entity& defined = define(type == "float" ? result_.float_textures : result_.spectrum_textures, name, "texture");
      defined = entity("texture", tokens, "texture");
    } else {
      return false;
    }
    return true;
  }

  bool read_option(std::string_view word, Tokens& tokens) {
    if (word == "Camera") {
      result_.camera = Placed{entity("camera", tokens), state_.transform};
      result_.camera_medium = state_.outside_medium;
      systems_["camera"] = inverse(state_.transform);
    } else if (word == "Film") {
      result_.film = entity("film", tokens);
      if (result_.film.type == "image") where_.fail("this is a scene for pbrt-v3; have pbrt-v4 upgrade it first");
    } else if (word == "Sampler") {
      result_.sampler = entity("sampler", tokens);
    } else if (word == "PixelFilter") {
      result_.filter = entity("filter", tokens);
    } else if (word == "Integrator") {
      result_.integrator = entity("integrator", tokens);
    } else if (word == "Accelerator") {
      entity("accelerator", tokens);
    } else if (word == "Option") {
      skip_option(tokens);
    } else {
      return false;
    }
    return true;
  }

  // All but two of pbrt's options concern only how it computes, or what it prints. A name may follow its type.
  void skip_option(Tokens& tokens) {
    const std::string name = tokens.string();
    const std::string value = tokens.at_string() ? tokens.string() : std::string(tokens.word());
    if (value == "true" && (name.ends_with("forcediffuse") || name.ends_with("disablepixeljitter"))) {
      sources_.warn(where_, fmt::format("the option {} is ignored", quote(name)));
    }
  }

  Sources& sources_;
  Statements result_;
  std::vector<ShapeStatement>* shapes_;  // of the world, or of the object that is being defined
  Location where_;                       // of the statement that is being read
  GraphicsState state_;
  std::vector<Block> blocks_;
  std::map<std::string, Transform> systems_;
  std::uint64_t entities_ = 0;
  bool is_in_world_ = false;
};

}  // namespace

Statements parse(Sources& sources) { return Parser(sources).parse(); }

}  // namespace warpath::import::pbrt
