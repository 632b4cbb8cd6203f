#pragma once

#include <chrono>
#include <string>

#include "base/http_client.h"

namespace nightjar {

enum class ForgeKind { kGitHub, kGitea };

struct ForgeSettings {
  ForgeKind kind = ForgeKind::kGitHub;
  std::string api_url = "https://api.github.com";
  std::string web_url;
  NetworkOptions network;
  std::chrono::milliseconds write_interval{1000};
  int writes_per_hour = 0;  // 0: no limit.
  // A token, or else an App.
  std::string token;
  std::string app_id;
  std::string app_key;

  bool IsApp() const { return !app_id.empty(); }
};

}  // namespace nightjar
