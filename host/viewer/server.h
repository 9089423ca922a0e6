// HTTP on the loopback address, for clients that have its token.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace warpath::viewer {

extern const char* const page;  // served at /

struct Reply {
  std::string type, body;
  std::string report;  // ASCII JSON about the body, sent as the header Warpath-Report
};

// Takes the body of a POST. An Error that it throws becomes the reply.
using Handler = std::function<Reply(const std::string& body)>;

// `handlers` are by path, and run one at a time. Returns once `cancelled` is true.
void serve(std::uint16_t port, const std::map<std::string, Handler>& handlers,
           const std::function<void(const std::string& url)>& on_listening, const std::function<bool()>& cancelled);

}  // namespace warpath::viewer
