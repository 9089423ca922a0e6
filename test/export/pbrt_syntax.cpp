// The tables are from pbrt-v4 at 5f7a6068: parser.cpp, scene.cpp and each class's Create().
#include "test/export/pbrt_syntax.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <stdexcept>
#include <vector>

namespace warpath::test {
namespace {

using Words = std::vector<std::string>;

// By directive and type. A `spectrum` takes rgb or a texture, and a `scalar` a float or a texture.
const std::map<std::string, std::string> parameters{
    {"Camera perspective", "float fov,floats screenwindow,float lensradius,float focaldistance"},
    {"Camera orthographic", "floats screenwindow,float lensradius,float focaldistance"},
    {"Film rgb",
     "string filename,bool savefp16,integer xresolution,integer yresolution,integers pixelbounds,"
     "float maxcomponentvalue"},
    {"Film gbuffer",
     "string filename,bool savefp16,integer xresolution,integer yresolution,integers pixelbounds,"
     "float maxcomponentvalue,string coordinatesystem"},
    {"PixelFilter box", "float xradius,float yradius"},
    {"PixelFilter triangle", "float xradius,float yradius"},
    {"PixelFilter gaussian", "float xradius,float yradius,float sigma"},
    {"Sampler halton", "integer pixelsamples,integer seed"},
    {"Integrator volpath", "integer maxdepth"},
    {"LightSource distant", "rgb L,point3 to"},
    {"LightSource point", "rgb I"},
    {"LightSource spot", "rgb I,point3 to,float coneangle,float conedeltaangle"},
    {"LightSource infinite", "rgb L,string filename"},
    {"AreaLightSource diffuse", "rgb L,string filename,bool twosided"},
    {"Shape plymesh", "string filename,scalar alpha"},
    {"Texture imagemap", "string filename,string wrap,string filter"},
    {"MakeNamedMedium homogeneous", "rgb sigma_a,rgb sigma_s,rgb Le,float g"},
    {"MakeNamedMedium uniformgrid", "rgb sigma_a,rgb sigma_s,float g,integer nx,integer ny,integer nz,voxels density"},
    {"MakeNamedMedium rgbgrid",
     "voxels sigma_a,voxels sigma_s,voxels Le,float Lescale,float g,integer nx,integer ny,integer nz"},
    {"Material diffuse", "spectrum reflectance"},
    {"Shape sphere", "float radius"},
    {"MakeNamedMaterial interface", ""},
    {"MakeNamedMaterial subsurface",
     "string normalmap,spectrum reflectance,spectrum mfp,float g,float eta,scalar roughness,bool remaproughness"},
    {"MakeNamedMaterial diffuse", "string normalmap,spectrum reflectance"},
    {"MakeNamedMaterial conductor",
     "string normalmap,spectrum reflectance,spectrum eta,spectrum k,scalar roughness,bool remaproughness"},
    {"MakeNamedMaterial coateddiffuse",
     "string normalmap,spectrum reflectance,float eta,scalar roughness,bool remaproughness,scalar thickness,"
     "integer maxdepth"},
    {"MakeNamedMaterial dielectric", "string normalmap,float eta,scalar roughness,bool remaproughness"},
    {"MakeNamedMaterial thindielectric", "string normalmap,float eta"},
    {"MakeNamedMaterial mix", "strings materials,scalar amount"},
};

const std::map<std::string, std::size_t> transforms{
    {"Scale", 3}, {"Translate", 3}, {"Rotate", 4}, {"LookAt", 9}, {"Identity", 0}};
const std::set<std::string> before_world{"Option", "Camera", "Film", "PixelFilter", "Sampler", "Integrator"};
const std::map<std::string, std::set<std::string>> choices{{"wrap", {"repeat", "clamp", "black"}},
                                                           {"filter", {"point", "bilinear", "trilinear", "ewa"}},
                                                           {"coordinatesystem", {"camera", "world"}}};

void require(bool holds, const std::string& cause) {
  if (!holds) throw std::runtime_error(cause);
}

template <typename Number>
bool is_number(const std::string& token) {
  Number value{};
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  return error == std::errc() && end == token.data() + token.size() && std::isfinite(value);
}

std::string unquoted(const std::string& token) {
  require(token.starts_with('"'), token + " is not a string");
  return token.substr(1, token.size() - 2);
}

class Checker {
 public:
  Checker(const std::string& text, std::filesystem::path folder) : folder_(std::move(folder)) {
    for (std::size_t at = 0, end = 0; (at = text.find_first_not_of(" \n", end)) != std::string::npos;) {
      const bool bracket = text[at] == '[' || text[at] == ']';
      end = bracket ? at + 1 : text[at] == '"' ? text.find('"', at + 1) + 1 : text.find_first_of(" \n\"[]", at);
      require(end > at, "a string is not closed");
      tokens_.push_back(text.substr(at, end - at));
    }
  }

  void check() {
    while (!tokens_.empty()) statement(next());
    require(in_world_ && open_.empty(), "the world is missing, or a block is not closed");
  }

 private:
  std::string next() {
    require(!tokens_.empty(), "the file ends early");
    std::string token = tokens_.front();
    tokens_.pop_front();
    return token;
  }

  Words values() {
    Words words{next()};
    if (words[0] != "[") return words;
    words.clear();
    for (std::string token; (token = next()) != "]";) words.push_back(token);
    return words;
  }

  void define(const std::string& kind, const std::string& name) {
    require(names_.insert(kind + " " + name).second, name + " is defined twice");
  }

  void use(const std::string& kind, const std::string& name) const {
    require(names_.contains(kind + " " + name), name + " is not a defined " + kind);
  }

  void statement(const std::string& directive) {
    if (const auto transform = transforms.find(directive); transform != transforms.end()) {
      for (std::size_t i = 0; i < transform->second; ++i) require(is_number<float>(next()), directive);
      return;
    }
    const bool is_anywhere = directive == "ConcatTransform" || directive.find("Medium") != std::string::npos;
    require(is_anywhere || in_world_ != (before_world.contains(directive) || directive == "WorldBegin"),
            directive + " is misplaced");
    if (directive == "WorldBegin") {
      in_world_ = true;
      for (const std::string& name : camera_media_) use("MakeNamedMedium", name);
    } else if (directive == "Option") {
      const std::string name = unquoted(next());
      require(name == "disabletexturefiltering" && next() == "true", name + " is not an option");
    } else if (directive == "ConcatTransform") {
      const Words matrix = values();
      require(matrix.size() == 16 && std::ranges::all_of(matrix, is_number<float>), directive);
    } else if (directive == "AttributeBegin" || directive == "ObjectBegin") {
      if (directive == "ObjectBegin") define("object", unquoted(next()));
      open_.push_back(directive.substr(0, directive.size() - 5) + "End");
    } else if (directive == "AttributeEnd" || directive == "ObjectEnd") {
      require(!open_.empty() && open_.back() == directive, directive + " closes nothing");
      open_.pop_back();
    } else if (directive == "ObjectInstance" || directive == "NamedMaterial") {
      use(directive == "NamedMaterial" ? "MakeNamedMaterial" : "object", unquoted(next()));
    } else if (directive == "MediumInterface") {
      for (const std::string& name : {unquoted(next()), unquoted(next())}) {
        if (name.empty()) continue;
        in_world_ ? use("MakeNamedMedium", name) : camera_media_.push_back(name);
      }
    } else {
      statement_with_parameters(directive);
    }
  }

  void statement_with_parameters(const std::string& directive) {
    const std::string first = unquoted(next());
    std::string type = first;
    if (directive == "Texture") {
      define(unquoted(next()) + " texture", first);
      type = unquoted(next());
    } else if (directive.starts_with("MakeNamed")) {
      define(directive, first);
      require(next() == "\"string type\"", first + " has no type");
      type = unquoted(next());
    }
    require(directive != "AreaLightSource" || std::ranges::count(open_, "ObjectEnd") == 0, "an instanced emitter");
    require(parameters.contains(directive + " " + type), directive + " " + type + " is unknown");
    const std::string known = "," + parameters.at(directive + " " + type) + ",";
    voxels_ = 1;
    while (!tokens_.empty() && tokens_.front().starts_with('"')) {
      const std::string declaration = unquoted(next());
      parameter(known, declaration, values());
    }
  }

  void parameter(const std::string& known, const std::string& declaration, const Words& words) {
    const std::string type = declaration.substr(0, declaration.find(' '));
    const std::string name = declaration.substr(type.size() + 1);
    const auto takes = [&](const std::string& kind) { return known.find("," + kind + " " + name + ",") != known.npos; };
    const bool list = takes(type + "s");
    const bool by_texture = (takes("scalar") && (type == "float" || type == "texture")) ||
                            (takes("spectrum") && (type == "rgb" || type == "texture"));
    require(takes(type) || takes("voxels") || list || by_texture, declaration + " is not read");
    const std::size_t count = list ? (type == "string" ? 2 : 4) : type == "rgb" || type == "point3" ? 3 : 1;
    require(words.size() == count * (takes("voxels") ? voxels_ : 1), declaration + " has the wrong number of values");
    if (name == "nx" || name == "ny" || name == "nz") voxels_ *= std::stoul(words[0]);
    for (const std::string& word : words) {
      if (type == "texture") {
        use(takes("scalar") ? "float texture" : "spectrum texture", unquoted(word));
      } else if (name == "materials") {
        use("MakeNamedMaterial", unquoted(word));
      } else if (choices.contains(name)) {
        require(choices.at(name).contains(unquoted(word)), word + " is unknown");
      } else if (type == "string") {
        require(word == "\"scene.exr\"" || exists(folder_ / unquoted(word)), word + " does not exist");
      } else if (type == "bool") {
        require(word == "true" || word == "false", declaration);
      } else {
        require(type == "integer" ? is_number<int>(word) : is_number<float>(word), declaration);
        require(type != "rgb" || (std::stof(word) >= 0 && (name != "reflectance" || std::stof(word) <= 1)),
                declaration);
      }
    }
  }

  std::filesystem::path folder_;
  std::deque<std::string> tokens_;
  std::set<std::string> names_;
  Words open_;  // the directive that closes each open block
  Words camera_media_;
  std::size_t voxels_ = 1;  // of the statement that is being read
  bool in_world_ = false;
};

}  // namespace

std::string find_pbrt_error(const std::string& scene, const std::filesystem::path& folder) {
  try {
    Checker(scene, folder).check();
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace warpath::test
