#include "host/cli/device_options.h"

#include <charconv>
#include <cmath>

#include "host/cli/options.h"

namespace warpath::cli {
namespace {

constexpr std::size_t max_devices = 64;

// As in cuda:0,1 or cuda:0,cpu. Empty if it is no such list.
std::vector<int> read_devices(const std::string& text) {
  std::vector<int> devices;
  bool after_gpu = false;
  for (const std::string& part : split(text, ',')) {
    const std::string word = trimmed(part);
    const bool named = word.starts_with("cuda:");
    const std::string number = without_leading_zeros(word.substr(named ? 5 : 0));
    int& index = devices.emplace_back(DeviceChoice::the_cpu);
    after_gpu = (named || after_gpu) && !number.empty() &&
                number.find_first_not_of("0123456789") == std::string::npos && read_number(number, index);
    if (!after_gpu && word != "cpu") return {};
  }
  return devices;
}

void read_device(const std::string& text, DeviceCount count, DeviceChoice& device) {
  using Kind = DeviceChoice::Kind;
  device.all = text == "all";
  device.kind = text == "auto" || device.all ? Kind::automatic : text == "cpu" ? Kind::cpu : Kind::cuda;
  const bool listed = device.kind == Kind::cuda && text != "cuda";
  const std::vector<int> devices = listed ? read_devices(text) : std::vector<int>();
  const bool readable = !listed || (!devices.empty() && devices.size() <= max_devices);
  if (count == DeviceCount::one && (!readable || device.all || devices.size() > 1)) {
    throw CLI::ValidationError("--device",
                               fmt::format("\"{}\" is not one device; give auto, cpu, cuda or cuda:N", text));
  }
  if (!readable) {
    throw CLI::ValidationError(
        "--device", fmt::format("cannot read \"{}\"; give auto, cpu, cuda, all, or up to {} devices, as in cuda:0,1",
                                text, max_devices));
  }
  if (devices.size() == 1 && devices[0] != DeviceChoice::the_cpu) {
    device.index = devices[0];
  } else {
    device.several = devices;
  }
}

}  // namespace

std::uint64_t read_bytes(const std::string& option, const std::string& text) {
  std::map<std::string, double> units{{"", 1}, {"b", 1}};
  for (int power = 1; const std::string prefix : {"k", "m", "g", "t"}) {
    units[prefix] = units[prefix + "b"] = std::pow(1000, power);
    units[prefix + "i"] = units[prefix + "ib"] = std::pow(1024, power++);
  }
  double count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto unit = units.find(lowercase(trimmed(rest)));
  if (error != std::errc() || unit == units.end() || !(count >= 0 && count * unit->second < 1e18))
    throw CLI::ValidationError(option, fmt::format("cannot read \"{}\" as bytes, such as 1.5GB or 512MiB", text));
  return std::llround(count * unit->second);
}

void add_device_options(CLI::App& command, DeviceChoice& device, DeviceCount count) {
  command.option_defaults()->group("Device");
  const auto read = [&device, count](const std::string& text) { read_device(text, count, device); };
  command
      .add_option_function<std::string>("--device", read,
                                        "Device to use (default auto: a GPU if there is one, else the CPU)")
      ->type_name(count == DeviceCount::one ? "auto|cpu|cuda|cuda:N" : "auto|cpu|cuda|cuda:0,1|all");
  add_count(command, "--threads", device.threads, "Number of CPU threads (default: all)");
  command.add_flag("--exact", device.exact, "Use slower arithmetic that gives the same bits on every device");
  if (count == DeviceCount::one) return;
  const auto read_cap = [&device](const std::string& text) { device.max_memory = read_bytes("--max-memory", text); };
  command
      .add_option_function<std::string>("--max-memory", read_cap, "Memory limit for each device, such as 8GB or 512MiB")
      ->type_name("BYTES");
}

}  // namespace warpath::cli
