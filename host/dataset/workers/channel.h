// Values sent between two processes of the same build, over a socket.
#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <boost/pfr/core.hpp>

#include <warpath/team.h>

#include "host/system/stopwatch.h"

namespace warpath::dataset {

// Counts only the time for which this process runs, so that suspending a job does not use it up.
class Timeout {
 public:
  explicit Timeout(double seconds = std::numeric_limits<double>::infinity()) : left_(seconds) {}

  // Call it at least twice a second.
  bool has_expired() { return (left_ -= std::min(since_call_.lap(), 0.5)) < 0; }

 private:
  double left_;
  Stopwatch since_call_;
};

struct ChannelClosed : std::runtime_error {
  explicit ChannelClosed(bool by_timeout) : std::runtime_error("a worker has stopped"), timed_out(by_timeout) {}
  bool timed_out;
};

// One thread may send while another receives. Both throw ChannelClosed.
class Channel {
 public:
  static constexpr int poll_milliseconds = 100;

  // Takes over the socket.
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int socket() const { return socket_; }

  // Whether receive() has bytes to start on, or would find the channel closed.
  bool is_readable() const;

  template <typename Value>
  void send(const Value& value, Timeout timeout = Timeout()) {
    Writer writer{*this, timeout};
    transfer(writer, const_cast<Value&>(value));
    writer.flush();
  }

  template <typename Value>
  Value receive(Timeout timeout = Timeout()) {
    Reader reader{*this, timeout};
    Value value;
    transfer(reader, value);
    return value;
  }

 private:
  struct Writer {
    Channel& channel;
    Timeout timeout;
    std::string pending;

    void bytes(const void* data, std::size_t size);
    void flush();
    void write(std::string_view all);
  };

  struct Reader {
    Channel& channel;
    Timeout timeout;

    void bytes(void* data, std::size_t size);
    std::size_t read_some(char* data, std::size_t size);
  };

  // Each serves both directions: a Writer leaves the value as it is, and a Reader fills in a default one.
  template <typename Io, typename Value>
  static void transfer(Io& io, Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      io.bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      std::size_t size = value.size();
      transfer(io, size);
      if (size != value.size()) value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        io.bytes(value.data(), size * sizeof value[0]);
      } else {
        for (auto& element : value) transfer(io, element);
      }
    } else if constexpr (requires { value.has_value(); }) {
      bool is_present = value.has_value();
      transfer(io, is_present);
      if (is_present) transfer(io, value ? *value : value.emplace());
    } else {
      boost::pfr::for_each_field(value, [&](auto& field) { transfer(io, field); });
    }
  }

  template <typename Io>
  static void transfer(Io& io, std::filesystem::path& path) {
    std::string text = path;
    transfer(io, text);
    if constexpr (std::is_same_v<Io, Reader>) path = text;
  }

  template <typename Io, typename Element>
  static void transfer(Io& io, std::set<Element>& set) {
    std::vector<Element> elements(set.begin(), set.end());
    transfer(io, elements);
    if constexpr (std::is_same_v<Io, Reader>) set = {elements.begin(), elements.end()};
  }

  template <typename Io, typename Key, typename Mapped>
  static void transfer(Io& io, std::map<Key, Mapped>& map) {
    std::vector<std::pair<Key, Mapped>> entries(map.begin(), map.end());
    transfer(io, entries);
    if constexpr (std::is_same_v<Io, Reader>) map = {entries.begin(), entries.end()};
  }

  template <typename Io, typename First, typename Second>
  static void transfer(Io& io, std::pair<First, Second>& pair) {
    transfer(io, pair.first);
    transfer(io, pair.second);
  }

  template <typename Io, typename... Kind>
  static void transfer(Io& io, std::variant<Kind...>& variant) {
    std::size_t index = variant.index();
    transfer(io, index);
    if (index != variant.index()) variant = std::array{std::variant<Kind...>(Kind{})...}.at(index);
    std::visit([&](auto& held) { transfer(io, held); }, variant);
  }

  template <typename Io>
  static void transfer(Io& /*io*/, std::shared_ptr<Team>& /*stays behind*/) {}

  void wait(short event, Timeout& timeout) const;

  int socket_;
  std::string buffer_;
  std::string_view unread_;  // in `buffer_`
};

}  // namespace warpath::dataset
