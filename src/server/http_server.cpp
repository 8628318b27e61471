#include "server/http_server.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/thread.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr int kUsualPort = 8050;            // rocprof-compute's.
constexpr int kMostHeaderBytes = 64 << 10;  // With the request line.
constexpr int kIdleSeconds = 600;           // Also how long a client waits for a large workload.
// More than the cores, so that a quick request need not wait behind the opening of a workload.
constexpr size_t kWorkers = 16;

constexpr std::array<std::pair<const char*, const char*>, 4> kHeaders{{
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "frame-ancestors 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
}};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string Decoded(std::string_view text) {
  size_t size = 0;
  const std::unique_ptr<char, void (*)(void*)> bytes(
      evhttp_uridecode(std::string(text).c_str(), /*decode_plus=*/1, &size), std::free);
  return {bytes.get(), size};
}

Request RequestOf(evhttp_request* exchange) {
  const auto text = [](const char* nullable) { return std::string(nullable ? nullable : ""); };
  const evhttp_uri* uri = evhttp_request_get_evhttp_uri(exchange);
  const evkeyvalq* headers = evhttp_request_get_input_headers(exchange);
  Request request{.path = text(evhttp_uri_get_path(uri)),
                  .host = text(evhttp_find_header(headers, "Host")),
                  .authorization = text(evhttp_find_header(headers, "Authorization"))};
  const std::string query = text(evhttp_uri_get_query(uri));
  for (const std::string_view pair : Split(query, '&')) {
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) continue;
    request.query.Add(Decoded(pair.substr(0, equals)), Decoded(pair.substr(equals + 1)));
  }
  return request;
}

// libevent keeps an exchange until it is answered, also if its client has gone.
void Send(evhttp_request* exchange, const Response& response) {
  evkeyvalq* headers = evhttp_request_get_output_headers(exchange);
  evhttp_add_header(headers, "Content-Type", response.content_type.c_str());
  for (const auto& [name, value] : kHeaders) evhttp_add_header(headers, name, value);
  if (evhttp_request_get_command(exchange) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(exchange), response.body.data(),
                 response.body.size());
  }
  evhttp_send_reply(exchange, static_cast<int>(response.status), nullptr, nullptr);
}

event_base* NewEventBase() {
  event_set_log_callback([](int, const char*) {});
  evthread_use_pthreads();
  event_base* base = event_base_new();
  if (!base) throw Error("cannot start the server: {}", std::strerror(errno));
  return base;
}

int PortOf(evutil_socket_t socket) {
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

class Loop {
 public:
  Loop(const Router& router, Access access) : router_(router), access_(std::move(access)) {
    evhttp_set_allowed_methods(http_.get(), UINT16_MAX);  // Or libevent answers 501 for them.
    evhttp_set_max_headers_size(http_.get(), kMostHeaderBytes);
    evhttp_set_max_body_size(http_.get(), 0);
    evhttp_set_timeout(http_.get(), kIdleSeconds);
    evhttp_set_gencb(
        http_.get(),
        [](evhttp_request* exchange, void* self) { static_cast<Loop*>(self)->Accept(exchange); },
        this);
    for (const int signal : {SIGINT, SIGTERM}) {
      const auto stop = [](evutil_socket_t, short, void* base) {
        event_base_loopbreak(static_cast<event_base*>(base));
      };
      stops_.emplace_back(evsignal_new(base_.get(), signal, stop, base_.get()), event_free);
      event_add(stops_.back().get(), nullptr);
    }
  }

  // Nothing if the port is in use.
  std::optional<int> Listen(const std::string& address, int port) {
    errno = 0;
    evhttp_bound_socket* bound = evhttp_bind_socket_with_handle(http_.get(), address.c_str(), port);
    if (!bound && errno == EADDRINUSE) return std::nullopt;
    if (!bound) {
      throw Error("cannot listen on {}, port {}: {}", address, port,
                  errno == EACCES ? std::strerror(errno) : "this machine has no such address");
    }
    // Connections inherit this. Without it, the end of a reply can wait 40 ms for an ACK.
    const evutil_socket_t socket = evhttp_bound_socket_get_fd(bound);
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return PortOf(socket);
  }

  void Run() {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<std::jthread, kWorkers> workers;
    for (std::jthread& worker : workers) worker = std::jthread(std::bind_front(&Loop::Work, this));
    event_base_dispatch(base_.get());
    stops_.clear();  // A second Ctrl-C does not wait for the workers.
  }

 private:
  struct Job {
    evhttp_request* exchange = nullptr;
    Request request;
    Response response;
  };

  void Accept(evhttp_request* exchange) {
    Request request = RequestOf(exchange);
    if (const std::optional<Response> refusal = access_.Refusal(request)) {
      return Send(exchange, *refusal);
    }
    if (!(evhttp_request_get_command(exchange) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
      evhttp_add_header(evhttp_request_get_output_headers(exchange), "Allow", "GET, HEAD");
      return Send(exchange, ErrorResponse(Status::kMethodNotAllowed, "every route takes GET"));
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({exchange, std::move(request)});
    has_work_.notify_one();
  }

  void Work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !waiting_.empty(); }) &&
           !stop.stop_requested()) {
      Job job = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      job.response = router_.Answer(job.request);
      lock.lock();
      answered_.push_back(std::move(job));
      event_active(has_answers_.get(), 0, 0);
    }
  }

  static void SendAnswers(evutil_socket_t, short, void* loop) {
    Loop& self = *static_cast<Loop*>(loop);
    std::unique_lock lock(self.mutex_);
    const std::deque<Job> jobs = std::exchange(self.answered_, {});
    lock.unlock();
    for (const Job& job : jobs) Send(job.exchange, job.response);
  }

  const Router& router_;
  Access access_;
  Owned<event_base> base_{NewEventBase(), event_base_free};
  Owned<evhttp> http_{evhttp_new(base_.get()), evhttp_free};
  Owned<event> has_answers_{event_new(base_.get(), -1, 0, SendAnswers, this), event_free};
  std::vector<Owned<event>> stops_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<Job> waiting_;
  std::deque<Job> answered_;
};

}  // namespace

void ServeHttp(const Router& router, const Access& access, const std::string& address,
               std::optional<int> port, const std::function<void(int port)>& announce) {
  Loop loop(router, access);
  std::optional<int> bound = loop.Listen(address, port.value_or(kUsualPort));
  if (!bound && !port) bound = loop.Listen(address, 0);
  if (!bound) throw Error("port {} is in use; choose another, or 0 for any", port.value_or(0));
  announce(*bound);
  loop.Run();
}

std::string PercentEncoded(std::string_view text) {
  const std::unique_ptr<char, void (*)(void*)> encoded(
      evhttp_uriencode(text.data(), std::ssize(text), /*space_to_plus=*/0), std::free);
  return encoded.get();
}

}  // namespace ridge
