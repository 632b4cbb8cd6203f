#include "base/http_client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/embedded.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr int kMaxRedirects = 5;
constexpr size_t kMaxReplyHeaderBytes = 128 << 10;
constexpr std::chrono::milliseconds kLongestConnect(10'000);
// The timeout starts again with every byte, so a reply that trickles in is given this many of them in all.
constexpr int kTimeoutsPerCall = 10;

// One request and its reply, on a connection of its own: libcurl would repeat a request whose reused connection dies.
class Transfer {
 public:
  Transfer(const HttpCall& call, const Url& url, const NetworkOptions& options)
      : call_(call), url_(url), options_(options) {
    SetRequest();
    SetNetwork();
    SetReceivers();
  }
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_.get(), easy_.get()); }

  HttpReply Run() {
    const CURLcode code = Perform();
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    reply_.status = static_cast<int>(status);
    if (code != CURLE_OK) {
      throw NetworkError(Explain(code), sent_, code == CURLE_OPERATION_TIMEDOUT, std::move(reply_.body));
    }
    return std::move(reply_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  // An empty value keeps libcurl from sending a header of its own by that name.
  void AddHeader(const std::string& name, const std::string& value) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      throw NetworkError(fmt::format("the header {} would hold a line break", name), false);
    }
    headers_.reset(curl_slist_append(headers_.release(), fmt::format("{}: {}", name, value).c_str()));
  }

  void SetRequest() {
    Set(CURLOPT_URL, (url_.origin + url_.target).c_str());
    Set(CURLOPT_CUSTOMREQUEST, call_.method.c_str());
    Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    Set(CURLOPT_USERAGENT, fmt::format("nightjar/{}", Version()).c_str());
    if (call_.method != "GET") {
      Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call_.body.size()));
      Set(CURLOPT_POSTFIELDS, call_.body.data());
    }
    HttpHeaders headers = call_.headers;
    headers.insert({{"Content-Type", ""}, {"Expect", ""}});
    for (const auto& [name, value] : headers) AddHeader(name, value);
    Set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void SetNetwork() {
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(std::min(options_.timeout, kLongestConnect).count()));
    Set(CURLOPT_TIMEOUT_MS, static_cast<long>(kTimeoutsPerCall * options_.timeout.count()));
    if (!options_.ca_file.empty()) {
      Set(CURLOPT_CAINFO, options_.ca_file.c_str());
      Set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    } else {
      // OpenSSL's way to move the system's authorities, which libcurl overrides.
      if (const char* file = std::getenv("SSL_CERT_FILE")) Set(CURLOPT_CAINFO, file);
      if (const char* folder = std::getenv("SSL_CERT_DIR")) Set(CURLOPT_CAPATH, folder);
    }
    // Only the configuration names a proxy: set even when empty, these switch the environment's variables off.
    const Url proxy = options_.proxy.empty() ? Url() : ParseUrl(options_.proxy);
    Set(CURLOPT_PROXY, proxy.origin.c_str());
    Set(CURLOPT_NOPROXY, "");
    Set(CURLOPT_PROXYPORT, static_cast<long>(ParseInteger(proxy.port).value_or(0)));
    Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (proxy.user.empty()) return;
    Set(CURLOPT_PROXYUSERNAME, proxy.user.c_str());
    Set(CURLOPT_PROXYPASSWORD, proxy.password.c_str());
  }

  void SetReceivers() {
    Set(CURLOPT_ERRORBUFFER, error_text_.data());
    Set(CURLOPT_PREREQDATA, this);
    Set(CURLOPT_HEADERDATA, this);
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_PREREQFUNCTION, OnConnected);
    Set(CURLOPT_HEADERFUNCTION, OnHeader);
    Set(CURLOPT_WRITEFUNCTION, OnBody);
  }

  static int OnConnected(void* transfer, char*, char*, int, int) {
    static_cast<Transfer*>(transfer)->sent_ = true;
    return CURL_PREREQFUNC_OK;
  }

  // This and the next end the transfer by returning 0.
  static size_t OnHeader(char* data, size_t, size_t size, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    const std::string_view line(data, size);
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      self.reply_.headers[Lower(line.substr(0, colon))] = Trim(line.substr(colon + 1));
    }
    self.header_bytes_ += size;
    return self.header_bytes_ <= kMaxReplyHeaderBytes ? size : 0;
  }

  static size_t OnBody(char* data, size_t, size_t size, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    self.reply_.body.append(data, size);
    return self.reply_.body.size() <= self.call_.max_reply_bytes ? size : 0;
  }

  // curl_easy_perform notices silence only to several seconds, so the waiting is done here.
  CURLcode Perform() {
    curl_multi_add_handle(multi_.get(), easy_.get());
    Clock::time_point deadline = Clock::now() + options_.timeout;
    int running = 0;
    while (curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      if (left.count() <= 0) return CURLE_OPERATION_TIMEDOUT;
      int ready = 0;
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(left.count()), &ready);
      if (ready > 0) deadline = Clock::now() + options_.timeout;
    }
    int queued = 0;
    const CURLMsg* outcome = curl_multi_info_read(multi_.get(), &queued);
    return outcome == nullptr ? CURLE_FAILED_INIT : outcome->data.result;
  }

  std::string Explain(CURLcode code) const {
    const std::string cause = error_text_.front() != '\0' ? error_text_.data() : curl_easy_strerror(code);
    switch (code) {
      case CURLE_SSL_CONNECT_ERROR:
        return fmt::format("the TLS handshake with {} failed ({})", url_.origin, cause);
      case CURLE_SSL_CACERT_BADFILE:
        return "cannot load the CA file";
      case CURLE_PEER_FAILED_VERIFICATION:
        return fmt::format("the certificate of {} is not trusted; name its CA file ({})", url_.origin, cause);
      // The first comes from the receivers; the others are how libcurl refuses one header line of over 100 KB.
      case CURLE_WRITE_ERROR:
      case CURLE_OUT_OF_MEMORY:
#if CURL_AT_LEAST_VERSION(8, 6, 0)
      case CURLE_TOO_LARGE:
#endif
        return fmt::format("the reply of {} is too large", url_.origin);
      default:
        return fmt::format("{} {} ({})", sent_ ? "no reply from" : "cannot connect to", url_.origin, cause);
    }
  }

  const HttpCall& call_;
  const Url& url_;
  const NetworkOptions& options_;
  HttpReply reply_;
  size_t header_bytes_ = 0;
  bool sent_ = false;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

std::string HttpReply::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpReply SendHttp(const HttpCall& call, const NetworkOptions& options) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw NetworkError("cannot start libcurl", false);
  Url url = ParseUrl(call.url);
  for (int hops = 0;; ++hops) {
    HttpReply reply = Transfer(call, url, options).Run();
    const bool moved = reply.status == 301 || reply.status == 302 || reply.status == 307 || reply.status == 308;
    const std::string location = reply.Header("location");
    if (!moved || hops == kMaxRedirects) return reply;
    if (location.starts_with('/') && !location.starts_with("//")) {
      url.target = location;
    } else if (Lower(location).starts_with(url.origin + "/")) {
      url.target = location.substr(url.origin.size());
    } else {
      return reply;
    }
  }
}

}  // namespace nightjar
