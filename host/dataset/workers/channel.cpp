#include "host/dataset/workers/channel.h"

#include <cerrno>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace warpath::dataset {
namespace {

// Larger arrays, such as texels, go between the socket and their place with no copy between.
constexpr std::size_t buffer_bytes = std::size_t{1} << 16;

bool may_retry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Channel::~Channel() { close(socket_); }

bool Channel::is_readable() const {
  pollfd wanted{socket_, POLLIN, 0};
  return !unread_.empty() || poll(&wanted, 1, 0) > 0;
}

void Channel::wait(short event, Timeout& timeout) const {
  if (timeout.has_expired()) throw ChannelClosed(true);
  pollfd wanted{socket_, event, 0};
  poll(&wanted, 1, poll_milliseconds);
}

void Channel::Writer::bytes(const void* data, std::size_t size) {
  const std::string_view added(static_cast<const char*>(data), size);
  if (pending.size() + size > buffer_bytes) flush();
  if (size > buffer_bytes) return write(added);
  pending += added;
}

void Channel::Writer::flush() {
  write(pending);
  pending.clear();
}

void Channel::Writer::write(std::string_view all) {
  while (!all.empty()) {
    const ssize_t sent = ::send(channel.socket_, all.data(), all.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !may_retry()) throw ChannelClosed(false);
    if (sent < 0) channel.wait(POLLOUT, timeout);
    all.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void Channel::Reader::bytes(void* data, std::size_t size) {
  for (char* target = static_cast<char*>(data); size > 0;) {
    if (channel.unread_.empty() && size < buffer_bytes) {
      channel.buffer_.resize(buffer_bytes);
      channel.unread_ = {channel.buffer_.data(), read_some(channel.buffer_.data(), buffer_bytes)};
    }
    const std::size_t count = channel.unread_.empty() ? read_some(target, size) : channel.unread_.copy(target, size);
    channel.unread_.remove_prefix(std::min(count, channel.unread_.size()));
    target += count;
    size -= count;
  }
}

std::size_t Channel::Reader::read_some(char* data, std::size_t size) {
  while (true) {
    const ssize_t count = recv(channel.socket_, data, size, MSG_DONTWAIT);
    if (count > 0) return count;
    if (count == 0 || !may_retry()) throw ChannelClosed(false);
    channel.wait(POLLIN, timeout);
  }
}

}  // namespace warpath::dataset
