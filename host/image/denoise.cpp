// Signatures and constants are those of oidn.h in Open Image Denoise 2.
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/format.h>

#include <warpath/denoise.h>
#include <warpath/error.h>

#include "host/image/planes.h"

namespace warpath {
namespace {

using Names = std::array<const char*, 3>;

constexpr Names denoised_names{"Denoised.R", "Denoised.G", "Denoised.B"};
constexpr Names albedo_names{"Albedo.R", "Albedo.G", "Albedo.B"};
constexpr Names normal_names{"N.X", "N.Y", "N.Z"};

constexpr int cpu_device = 1;
constexpr int three_floats = 3;

using Triple = std::array<float, 3>;

std::vector<Triple> interleave(const Image& image, const Names& names) {
  std::vector<Triple> triples(count_pixels(image));
  for (std::size_t channel = 0; channel < names.size(); ++channel) {
    const Plane plane = plane_of(image, names[channel]);
    for (std::size_t pixel = 0; pixel < triples.size(); ++pixel) triples[pixel][channel] = plane[pixel];
  }
  return triples;
}

bool is_pinhole(const Image& image) {
  if (!image.provenance) return false;
  const auto aperture = image.provenance->settings.find("aperture");
  return aperture != image.provenance->settings.end() && aperture->second == "0";
}

}  // namespace

class Denoiser::Library {
 public:
  explicit Library(std::optional<int> threads) {
    const char* named = std::getenv("WARPATH_DENOISER");
    library_ = dlopen(named != nullptr && *named != 0 ? named : "libOpenImageDenoise.so.2", RTLD_NOW | RTLD_NODELETE);
    if (library_ == nullptr) refuse(dlerror());
    device_ = hold(call<void*>("oidnNewDevice", cpu_device), "oidnReleaseDevice");
    if (!device_) refuse(last_failure().value_or("it has no device for this CPU"));
    call("oidnSetDeviceInt", device_.get(), "numThreads", threads.value_or(0));
    // It would otherwise pin the threads that it shares with the renderer.
    call("oidnSetDeviceBool", device_.get(), "setAffinity", false);
    call("oidnCommitDevice", device_.get());
    if (const auto failure = last_failure()) refuse(*failure);
  }

  // Denoises `colour` in place.
  void filter(const Image& image, Triple* colour, Triple* albedo, Triple* normal) const {
    const auto filter = hold(call<void*>("oidnNewFilter", device_.get(), "RT"), "oidnReleaseFilter");
    const std::pair<const char*, Triple*> images[] = {
        {"color", colour}, {"albedo", albedo}, {"normal", normal}, {"output", colour}};
    constexpr std::size_t packed = 0;
    for (const auto& [name, pixels] : images) {
      call("oidnSetSharedFilterImage", filter.get(), name, pixels, three_floats, std::size_t{image.width},
           std::size_t{image.height}, packed, packed, packed);
    }
    call("oidnSetFilterBool", filter.get(), "hdr", true);
    call("oidnCommitFilter", filter.get());
    call("oidnExecuteFilter", filter.get());
    if (const auto failure = last_failure())
      throw Error(
          fmt::format("`RenderRequest::denoise`: the denoiser failed ({}); lower `Settings::width/height`", *failure),
          Error::Kind::system);
  }

 private:
  [[noreturn]] static void refuse(const std::string& cause) {
    throw Error(fmt::format(
        "`RenderRequest::denoise`: Open Image Denoise 2 cannot be loaded ({}); install it, or give its library's "
        "path in WARPATH_DENOISER",
        cause));
  }

  template <typename Result = void, typename... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    void* address = dlsym(library_, function);
    if (address == nullptr) refuse(dlerror());
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  std::shared_ptr<void> hold(void* object, const char* release) const {
    return {object, [this, release](void* held) { call(release, held); }};
  }

  std::optional<std::string> last_failure() const {
    const char* message = nullptr;
    if (call<int>("oidnGetDeviceError", device_.get(), &message) == 0) return std::nullopt;
    return message != nullptr ? message : "no reason given";
  }

  void* library_ = nullptr;
  std::shared_ptr<void> device_;
};

Denoiser::Denoiser(std::optional<int> threads) : library_(std::make_shared<Library>(threads)) {}

void Denoiser::add_layer(Image& image) const {
  if (image.find(albedo_names[0]) == nullptr || image.find(normal_names[0]) == nullptr)
    throw Error(
        "`RenderRequest::denoise`: the image has no albedo and normal to guide it; render with `Settings::layers` "
        "albedo,normal");
  std::vector<Triple> colour = interleave(image, colour_names);
  std::vector<Triple> albedo = interleave(image, albedo_names);
  std::vector<Triple> normal = interleave(image, normal_names);
  library_->filter(image, colour.data(), albedo.data(), normal.data());

  // A pinhole camera sees the sky without noise, and the denoiser would blur it because it has no guides there.
  const bool keeps_sky = is_pinhole(image);
  for (std::size_t channel = 0; channel < denoised_names.size(); ++channel) {
    std::vector<float> values = image.find(colour_names[channel])->values;
    for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
      if (!keeps_sky || normal[pixel] != Triple{}) values[pixel] = colour[pixel][channel];
    }
    std::erase_if(image.channels, [&](const Channel& old) { return old.name == denoised_names[channel]; });
    image.channels.push_back({denoised_names[channel], std::move(values)});
  }
}

std::optional<Image> denoised_picture(const Image& image) {
  if (image.find(denoised_names[0]) == nullptr) return std::nullopt;
  Image picture{.width = image.width, .height = image.height};
  for (std::size_t channel = 0; channel < denoised_names.size(); ++channel) {
    const Plane plane = plane_of(image, denoised_names[channel]);
    picture.channels.push_back({colour_names[channel], {plane.begin(), plane.end()}});
  }
  if (const Channel* alpha = image.find("A")) picture.channels.push_back(*alpha);
  return picture;
}

}  // namespace warpath
