// The names of the choices, as options, reports and file headers spell them.
#pragma once

#include <map>
#include <string>

#include <warpath/device.h>
#include <warpath/image.h>
#include <warpath/settings.h>

namespace warpath {

template <typename Choice>
using Names = std::map<std::string, Choice>;

inline Names<PixelFilter> names_of(PixelFilter) {
  return {{"box", PixelFilter::box},
          {"gaussian", PixelFilter::gaussian},
          {"blackman-harris", PixelFilter::blackman_harris},
          {"tent", PixelFilter::tent}};
}

inline Names<Layer> names_of(Layer) {
  return {{"albedo", Layer::albedo},
          {"normal", Layer::normal},
          {"depth", Layer::depth},
          {"position", Layer::position},
          {"alpha", Layer::alpha}};
}

inline Names<GBufferLayer> names_of(GBufferLayer) {
  return {{"depth", GBufferLayer::depth},
          {"distance", GBufferLayer::distance},
          {"position", GBufferLayer::position},
          {"normal", GBufferLayer::normal},
          {"geometric_normal", GBufferLayer::geometric_normal},
          {"camera_normal", GBufferLayer::camera_normal},
          {"albedo", GBufferLayer::albedo},
          {"roughness", GBufferLayer::roughness},
          {"metallic", GBufferLayer::metallic},
          {"uv", GBufferLayer::uv},
          {"instance", GBufferLayer::instance},
          {"material", GBufferLayer::material},
          {"triangle", GBufferLayer::triangle},
          {"flow", GBufferLayer::flow},
          {"flow_backward", GBufferLayer::flow_backward}};
}

inline Names<Guiding> names_of(Guiding) {
  return {{"auto", Guiding::automatic}, {"on", Guiding::on}, {"off", Guiding::off}};
}

inline Names<Roulette> names_of(Roulette) {
  return {{"auto", Roulette::automatic}, {"throughput", Roulette::throughput}, {"off", Roulette::off}};
}

inline Names<Sequence> names_of(Sequence) { return {{"sobol", Sequence::sobol}, {"white", Sequence::white}}; }

inline Names<Strategy> names_of(Strategy) {
  return {{"mis", Strategy::mis}, {"lights", Strategy::lights}, {"bsdf", Strategy::bsdf}};
}

inline Names<ToneMap> names_of(ToneMap) {
  return {{"neutral", ToneMap::neutral}, {"pbr-neutral", ToneMap::neutral}, {"aces", ToneMap::aces},
          {"agx", ToneMap::agx},         {"reinhard", ToneMap::reinhard},   {"linear", ToneMap::linear}};
}

inline Names<Scheduler> names_of(Scheduler) {
  return {{"persistent", Scheduler::persistent}, {"grid", Scheduler::grid},
          {"wavefront", Scheduler::wavefront},   {"cooperative", Scheduler::cooperative},
          {"exchange", Scheduler::exchange},     {"auto", Scheduler::automatic}};
}

inline Names<StackPlace> names_of(StackPlace) { return {{"local", StackPlace::local}, {"shared", StackPlace::shared}}; }
inline Names<Loop> names_of(Loop) { return {{"while-while", Loop::while_while}, {"if-if", Loop::if_if}}; }
inline Names<TreeLayout> names_of(TreeLayout) {
  return {{"bvh2", TreeLayout::bvh2}, {"bvh4", TreeLayout::bvh4}, {"bvh8", TreeLayout::bvh8}};
}

inline Names<TreeBuilder> names_of(TreeBuilder) {
  return {{"auto", TreeBuilder::automatic},
          {"sbvh", TreeBuilder::sbvh},
          {"sah", TreeBuilder::sah},
          {"gpu", TreeBuilder::gpu}};
}

inline Names<Specialize> names_of(Specialize) {
  return {{"auto", Specialize::automatic}, {"on", Specialize::on}, {"off", Specialize::off}};
}

template <typename Choice>
std::string name_of(Choice choice) {
  for (const auto& [name, value] : names_of(choice)) {
    if (value == choice) return name;
  }
  return {};
}

}  // namespace warpath
