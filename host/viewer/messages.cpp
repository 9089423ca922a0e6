#include "host/viewer/messages.h"

#include <nlohmann/json.hpp>

#include <warpath/names.h>

#include "host/system/require.h"

namespace warpath::viewer {
namespace {

using Json = nlohmann::json;

template <typename Value>
std::optional<Value> optional_at(const Json& json, const char* key) {
  return json.value(key, Json()).is_null() ? std::nullopt : std::optional(json.at(key).get<Value>());
}

template <typename Choice>
Choice choice_named(const std::string& name) {
  const Names<Choice> names = names_of(Choice{});
  require(names.contains(name), "there is no such layer or tone map");
  return names.at(name);
}

template <typename Choice>
Json list_names() {
  Json names = Json::array();
  for (const auto& entry : names_of(Choice{})) names.push_back(entry.first);
  return names;
}

ViewerState read_state(const Json& json) {
  ViewerState state{.aperture = json.at("aperture"),
                    .focus_distance = json.at("focus_distance"),
                    .sky = json.at("sky"),
                    .sky_rotation = json.at("sky_rotation"),
                    .exposure = optional_at<float>(json, "exposure"),
                    .tone_map = choice_named<ToneMap>(json.at("tone_map")),
                    .denoise = json.at("denoise"),
                    .time = json.value("time", 0.0)};
  if (const auto layer = optional_at<std::string>(json, "layer")) state.layer = choice_named<GBufferLayer>(*layer);
  if (const auto pose = optional_at<Json>(json, "pose")) {
    state.eye = pose->at("eye").get<Double3>();
    state.target = pose->at("target").get<Double3>();
    state.up = pose->at("up").get<Double3>();
    const double height = pose->at("orthographic_height");
    (height > 0 ? state.orthographic_height : state.fov) = height > 0 ? height : pose->at("fov").get<double>();
  } else {
    state.camera = optional_at<std::size_t>(json, "camera");
  }
  return state;
}

Json pose_of(const NamedCamera& named) {
  const Camera& camera = named.camera;
  return {{"eye", camera.eye},
          {"target", named.target},
          {"up", camera.up},
          {"fov", camera.fov},
          {"orthographic_height", camera.orthographic_height}};
}

Json describe(const LiveRender& render) {
  Json cameras = Json::array();
  for (const NamedCamera& named : render.cameras())
    cameras.push_back({{"name", named.camera.name}, {"pose", pose_of(named)}});
  const ViewerState& first = render.first_state();
  const Json state{{"aperture", first.aperture},
                   {"focus_distance", first.focus_distance},
                   {"sky", first.sky},
                   {"sky_rotation", first.sky_rotation},
                   {"exposure", first.exposure ? Json(*first.exposure) : Json()},
                   {"tone_map", name_of(first.tone_map)},
                   {"denoise", first.denoise},
                   {"time", first.time}};
  return {{"width", render.settings().width},
          {"height", render.settings().height},
          {"cameras", cameras},
          {"duration", render.animation() ? Json(render.animation()->clip.duration) : Json()},
          {"has_sky_map", render.has_sky_map()},
          {"has_ground", render.has_ground()},
          {"layers", list_names<GBufferLayer>()},
          {"tone_maps", list_names<ToneMap>()},
          {"state", state}};
}

Reply reply_of(const Json& json) {
  return {"application/json", json.dump(-1, ' ', true, Json::error_handler_t::replace)};
}

Handler taking_json(const ViewerRequest& request, std::function<Reply(const Json&)> handle) {
  return [&request, handle = std::move(handle)](const std::string& body) {
    try {
      return handle(Json::parse(body));
    } catch (const Error& error) {
      throw Error(request.rename ? request.rename(error.what()) : error.what(), error.kind());
    } catch (const Json::exception& error) {
      throw Error(std::string("the request cannot be read: ") + error.what());
    }
  };
}

}  // namespace

std::map<std::string, Handler> handlers_of(LiveRender& render, const ViewerRequest& request,
                                           const std::string& device) {
  Json scene = describe(render);
  scene.update({{"name", request.scene.file.filename().string()}, {"device", device}});
  const auto frame = [&render](const Json& json) {
    const ViewerState state = read_state(json);
    Frame next = render.refine(state);
    Json report{{"samples", next.samples},
                {"is_finished", next.is_finished},
                {"mrays_per_s", next.mrays_per_s},
                {"exposure", next.exposure}};
    if (const auto camera = render.animated_camera(state)) report["pose"] = pose_of(*camera);
    return Reply{"image/jpeg", std::move(next.jpeg), report.dump()};
  };
  const auto pick = [&render](const Json& json) {
    const std::optional<double> depth = render.depth_at(read_state(json), json.at("x"), json.at("y"));
    return reply_of(depth ? Json(*depth) : Json());
  };
  const auto command = [&request](const Json& json) {
    return reply_of(request.command_of ? request.command_of(read_state(json)) : "");
  };
  return {{"/scene", [scene](const std::string&) { return reply_of(scene); }},
          {"/frame", taking_json(request, frame)},
          {"/pick", taking_json(request, pick)},
          {"/command", taking_json(request, command)}};
}

}  // namespace warpath::viewer
