// Signatures and constants are those of oidn.h in Open Image Denoise 2.
#include <algorithm>
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/format.h>

#include <warpath/denoise.h>
#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/image/open_sky.h"
#include "host/image/planes.h"
#include "host/image/window.h"

namespace warpath {
namespace {

using ChannelNames = std::array<const char*, 3>;

constexpr std::string_view denoised_prefix = "Denoised.";
constexpr ChannelNames albedo_names{"Albedo.R", "Albedo.G", "Albedo.B"};
constexpr ChannelNames normal_names{"N.X", "N.Y", "N.Z"};

constexpr int cpu_device = 1;
constexpr int three_floats = 3;

// Alpha keeps its value where all within this many pixels have the same, so that what is opaque or empty stays so.
constexpr std::size_t alpha_radius = 2;

using Triple = std::array<float, 3>;
using Triples = std::vector<Triple>;

Triples interleave(const Image& image, const ChannelNames& names) {
  Triples triples(count_pixels(image));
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

// Empty if the image lacks the guide. The library expects values from `lowest` to 1.
Triples guide_of(const Image& image, const ChannelNames& names, float lowest) {
  if (image.find(names[0]) == nullptr) return {};
  Triples guide = interleave(image, names);
  for (Triple& triple : guide) {
    for (float& value : triple) value = std::isnan(value) ? 0 : std::clamp(value, lowest, 1.0F);
  }
  return guide;
}

bool is_uniform_around(const Image& image, Plane alpha, std::size_t pixel) {
  const std::size_t x = pixel % image.width;
  const std::size_t y = pixel / image.width;
  for (std::size_t row = y - std::min(y, alpha_radius); row <= y + alpha_radius && row < image.height; ++row) {
    for (std::size_t at = x - std::min(x, alpha_radius); at <= x + alpha_radius && at < image.width; ++at) {
      if (alpha[row * image.width + at] != alpha[pixel]) return false;
    }
  }
  return true;
}

// Adds the layer `given`, or else the usual one if the file has it, under the names that the denoiser looks for.
void add_guide(const std::filesystem::path& file, const std::string& given, const ChannelNames& names,
               NoisyImage& noisy) {
  const std::string_view first = names[0];
  const std::string name = given.empty() ? std::string(first.substr(0, first.find('.'))) : given;
  const std::vector<std::string> present = list_layers(file);
  if (given.empty() && std::ranges::count(present, name) == 0) return;
  if (present.empty()) throw Error(fmt::format("{}: it has no layer named {}; give an EXR", file.string(), name));
  ImageLayer guide = read_layer(file, name);
  if (guide.image.channels.size() < names.size() || describe_window(guide.image) != describe_window(noisy.image)) {
    throw Error(fmt::format("{}: its layer {} cannot be a guide; name one with three channels and the picture's size",
                            file.string(), guide.name));
  }
  for (std::size_t at = 0; at < names.size(); ++at)
    noisy.image.channels.push_back({names[at], std::move(guide.image.channels[at].values)});
  noisy.guides.push_back(guide.name);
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

  // Denoises the first of `inputs` in place. The others are its guides, which must have no noise; they may be empty.
  void filter(const Image& image, std::initializer_list<std::pair<const char*, Triples*>> inputs, bool hdr) const {
    const auto filter = hold(call<void*>("oidnNewFilter", device_.get(), "RT"), "oidnReleaseFilter");
    const auto set_image = [&](const char* name, Triples* pixels) {
      constexpr std::size_t packed = 0;
      call("oidnSetSharedFilterImage", filter.get(), name, pixels->data(), three_floats, std::size_t{image.width},
           std::size_t{image.height}, packed, packed, packed);
    };
    int count = 0;
    for (const auto& [name, pixels] : inputs) {
      if (pixels->empty()) continue;
      set_image(name, pixels);
      ++count;
    }
    if (count == 0) return;
    set_image("output", inputs.begin()->second);
    call("oidnSetFilterBool", filter.get(), "hdr", hdr);
    call("oidnSetFilterBool", filter.get(), "cleanAux", count > 1);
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

Image Denoiser::denoise(const Image& image) const {
  Triples colour = interleave(image, colour_names);
  Triples albedo = guide_of(image, albedo_names, 0);
  Triples normal = albedo.empty() ? Triples() : guide_of(image, normal_names, -1);

  // A pinhole camera sees the sky without noise, and the denoiser would blur it because it has no guides there.
  std::vector<bool> is_kept(colour.size());
  if (is_pinhole(image) && !normal.empty()) {
    std::vector<bool> is_hit(normal.size());
    std::transform(normal.begin(), normal.end(), is_hit.begin(), [](Triple own) { return own != Triple{}; });
    is_kept = find_open_sky(is_hit, image.width);
  }

  library_->filter(image, {{"albedo", &albedo}}, false);
  library_->filter(image, {{"normal", &normal}}, false);
  library_->filter(image, {{"color", &colour}, {"albedo", &albedo}, {"normal", &normal}}, true);
  Image picture = with_same_window(image);
  for (std::size_t channel = 0; channel < colour_names.size(); ++channel) {
    std::vector<float>& values = picture.channels.emplace_back(*image.find(colour_names[channel])).values;
    for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
      if (!is_kept[pixel]) values[pixel] = colour[pixel][channel];
    }
  }

  const Plane alpha = alpha_of(image);
  if (alpha.empty()) return picture;
  std::vector<float>& values = picture.channels.emplace_back(*image.find("A")).values;
  if (std::ranges::adjacent_find(alpha, std::not_equal_to()) == alpha.end()) return picture;
  Triples grey = guide_of(image, {"A", "A", "A"}, 0);
  library_->filter(image, {{"color", &grey}}, false);
  for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
    if (is_uniform_around(image, alpha, pixel)) continue;
    values[pixel] = std::clamp((grey[pixel][0] + grey[pixel][1] + grey[pixel][2]) / 3, 0.0F, 1.0F);
  }
  return picture;
}

void Denoiser::add_layer(Image& image) const {
  if (image.find(albedo_names[0]) == nullptr || image.find(normal_names[0]) == nullptr)
    throw Error(
        "`RenderRequest::denoise`: the image has no albedo and normal to guide it; render with `Settings::layers` "
        "albedo,normal");
  Image picture = denoise(image);
  for (Channel& channel : picture.channels) {
    channel.name.insert(0, denoised_prefix);
    std::erase_if(image.channels, [&](const Channel& old) { return old.name == channel.name; });
    image.channels.push_back(std::move(channel));
  }
}

std::optional<Image> denoised_picture(const Image& image) {
  const auto denoised = [](const char* name) { return std::string(denoised_prefix) + name; };
  if (image.find(denoised("R")) == nullptr) return std::nullopt;
  Image picture = with_same_window(image);
  for (const char* name : colour_names) {
    const Plane plane = plane_of(image, denoised(name));
    picture.channels.push_back({name, {plane.begin(), plane.end()}});
  }
  const Channel* alpha = image.find(image.find(denoised("A")) != nullptr ? denoised("A") : "A");
  if (alpha != nullptr) picture.channels.push_back({"A", alpha->values});
  return picture;
}

NoisyImage read_noisy_image(const std::filesystem::path& file, const DenoiseLayers& layers) {
  NoisyImage noisy{read_colour(file, layers.colour)};
  add_guide(file, layers.albedo, albedo_names, noisy);
  if (noisy.guides.empty() && !layers.normal.empty())
    throw Error("`DenoiseLayers::normal` can guide the denoiser only beside an albedo; give `DenoiseLayers::albedo`");
  if (!noisy.guides.empty()) add_guide(file, layers.normal, normal_names, noisy);
  if (noisy.guides.size() < 2) {
    noisy.warnings.push_back(fmt::format(
        "{} has no {} to guide the denoiser, so detail will be blurred; render with `Settings::layers` albedo,normal, "
        "or name the layers with `DenoiseLayers::albedo` and `DenoiseLayers::normal`",
        file.string(), noisy.guides.empty() ? "albedo" : "normal"));
  }
  return noisy;
}

}  // namespace warpath
