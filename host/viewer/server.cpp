#include "host/viewer/server.h"

#include <fmt/ranges.h>
#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <warpath/error.h>

namespace warpath::viewer {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t max_body_bytes = 4096;
constexpr int timeout_seconds = 5;

std::string make_token() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("no random token could be made", Error::Kind::system);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// Any port will do, since a tunnel may have another. Another site's name that resolves to this machine will not.
bool is_loopback_name(const std::string& host) {
  const std::size_t colon = host.rfind(':');
  const bool has_port =
      colon != std::string::npos && host.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  const std::string name = has_port ? host.substr(0, colon) : host;
  return name == "localhost" || name == loopback || name == "[::1]";
}

bool is_allowed(const httplib::Request& request, const std::string& token) {
  const std::string host = request.get_header_value("Host");
  const std::string given = request.get_param_value("token");
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0 &&
         is_loopback_name(host) &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

void answer(const Handler& handler, const httplib::Request& request, httplib::Response& response) {
  try {
    Reply reply = handler(request.body);
    if (!reply.report.empty()) response.set_header("Warpath-Report", reply.report);
    response.set_content(std::move(reply.body), reply.type);
  } catch (const Error& error) {
    response.status = error.kind() == Error::Kind::system ? httplib::InternalServerError_500 : httplib::BadRequest_400;
    response.set_content(error.what(), "text/plain; charset=utf-8");
  }
}

void configure(httplib::Server& server, const std::string& token) {
  // The library's default would let a second server share the port.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(max_body_bytes);
  server.set_read_timeout(timeout_seconds);
  server.set_write_timeout(timeout_seconds);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; connect-src 'self'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; frame-ancestors 'none'"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([token](const httplib::Request& request, httplib::Response& response) {
    if (is_allowed(request, token)) return httplib::Server::HandlerResponse::Unhandled;
    response.status = httplib::Forbidden_403;
    response.set_content("Open the whole address that warpath printed, with its token.\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
}

}  // namespace

void serve(std::uint16_t port, const std::map<std::string, Handler>& handlers,
           const std::function<void(const std::string& url)>& on_listening, const std::function<bool()>& cancelled) {
  const std::string token = make_token();
  std::mutex one_at_a_time;
  httplib::Server server;
  configure(server, token);
  server.Get("/", [](const httplib::Request&, httplib::Response& response) {
    response.set_content(page, "text/html; charset=utf-8");
  });
  for (const auto& route : handlers) {
    server.Post(route.first, [&](const httplib::Request& request, httplib::Response& response) {
      const std::scoped_lock lock(one_at_a_time);
      answer(route.second, request, response);
    });
  }

  const int bound = port == 0 ? server.bind_to_any_port(loopback) : server.bind_to_port(loopback, port) ? port : -1;
  if (bound < 0) {
    throw Error(
        fmt::format("`ViewerRequest::port` {}: it is in use or not allowed; give another, or 0 for a free one", port),
        Error::Kind::system);
  }
  const std::jthread listener([&](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { server.stop(); });
    server.listen_after_bind();
  });
  server.wait_until_ready();
  on_listening(fmt::format("http://{}:{}/?token={}", loopback, bound, token));
  while (!cancelled()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace warpath::viewer
