#include "host/dataset/output/records.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/error.h>

#include "host/system/files.h"

namespace warpath::dataset {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;
constexpr const char* format_name = "warpath dataset";

// Calls `visit(key, field)` for what only a rendered asset has.
template <typename Result>
void for_each_rendered_field(Result& result, const auto& visit) {
  visit("hash", result.hash);
  visit("sha256", result.sha256);
  visit("seed", result.seed);
  visit("triangles", result.triangles);
  visit("views", result.views);
  visit("blank_views", result.blank_views);
  visit("black_views", result.black_views);
  visit("clipped_views", result.clipped_views);
  visit("sky", result.sky);
  visit("sky_rotation", result.sky_rotation);
  visit("device", result.device);
  visit("trace_seconds", result.trace_seconds);
  visit("stamp", result.stamp);
}

bool is_folder_name(std::string_view output) {
  if (output.starts_with("renders/")) output.remove_prefix(8);
  return !output.empty() && std::ranges::all_of(output, [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '-' || letter == '_');
  });
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string encode_asset(const AssetResult& result) {
  const bool ok = result.error.empty();
  Json flags = Json::array();
  if (!result.blank_views.empty()) flags.push_back("blank");
  if (!result.black_views.empty()) flags.push_back("black");
  if (!result.clipped_views.empty()) flags.push_back("clipped");
  Json json{{"asset", result.asset},
            {"status", ok ? "ok" : "failed"},
            {"output", ok ? Json(result.output) : Json()},
            {"error", ok ? Json() : Json(result.error)},
            {"flags", flags},
            {"warnings", result.warnings},
            {"seconds", result.seconds},
            {"bounds", ok ? Json{{"low", result.bounds.low}, {"high", result.bounds.high}} : Json()}};
  for_each_rendered_field(result, [&](const char* key, const auto& field) { json[key] = ok ? Json(field) : Json(); });
  json.update({{"source", result.source}, {"id", result.id}, {"version", version}});
  return dump(json, -1);
}

std::optional<AssetResult> decode_asset(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    AssetResult result{.asset = json.at("asset"), .source = json.at("source"), .id = json.at("id")};
    json.at("warnings").get_to(result.warnings);
    json.at("seconds").get_to(result.seconds);
    if (json.at("status") != "ok") {
      json.at("error").get_to(result.error);
      return result.error.empty() ? std::nullopt : std::optional(result);
    }
    json.at("output").get_to(result.output);
    json.at("bounds").at("low").get_to(result.bounds.low);
    json.at("bounds").at("high").get_to(result.bounds.high);
    for_each_rendered_field(result, [&](const char* key, auto& field) { json.at(key).get_to(field); });
    return is_folder_name(result.output) ? std::optional(result) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string encode_settings(const RunSettings& settings) {
  return dump({{"format", format_name}, {"version", version}, {"settings", settings}}, 2);
}

RunSettings decode_settings(std::string_view text) {
  const Json json = Json::parse(text);
  if (json.at("format") != format_name) throw Error("it is another program's");
  if (json.at("version") != version) throw Error("a later version of warpath wrote it");
  return json.at("settings");
}

RunSettings read_settings(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  try {
    return decode_settings(text);
  } catch (const std::exception& failure) {
    throw Error(
        fmt::format("{}: it holds no settings that warpath can read ({}); give another `DatasetRequest::output`",
                    file.string(), failure.what()));
  }
}

}  // namespace warpath::dataset
