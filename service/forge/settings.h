#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/http_client.h"

namespace nightjar {

enum class ForgeKind { kGitHub, kGitea };

inline constexpr std::string_view kGitHubApi = "https://api.github.com";
inline constexpr int kGitHubWritesPerHour = 480;  // It allows 500.

struct ForgeSettings {
  ForgeKind kind = ForgeKind::kGitHub;
  std::string api_url{kGitHubApi};
  std::string web_url;
  NetworkOptions network;
  std::chrono::milliseconds write_interval{1000};
  int writes_per_hour = 0;  // 0: no limit.
  // A token, or else an App.
  std::string token;
  std::string app_id;
  std::string app_key;
  std::string login;  // Whom the token posts as, if it cannot ask.

  bool IsApp() const { return !app_id.empty(); }
};

}  // namespace nightjar
