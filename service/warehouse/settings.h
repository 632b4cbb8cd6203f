#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/http_client.h"
#include "base/time.h"
#include "formats/rules/toml_table.h"

namespace nightjar {

// Where a ClickHouse table of raw samples is, and how much of it to read.
struct WarehouseSettings {
  std::string url;
  std::string table = "keeper_stress_tests.keeper_metrics_ts";
  std::string user;  // Empty: the server's default.
  std::string password;
  std::optional<Time> since;  // Rounded down to a UTC day. Empty: the whole table.
  int lookback_days = 3;      // How long after their day rows may still arrive.
  NetworkOptions network = {.timeout = std::chrono::minutes(2)};
};

// Reads a [repos.warehouse] table of a file in `folder`. Throws InputError with the file, the line and the cause.
WarehouseSettings ReadWarehouseSettings(TomlTable& table, const std::filesystem::path& folder);

// For settings from elsewhere. Throws InputError.
void CheckWarehouseSettings(const WarehouseSettings& settings);

// From the environment; empty if it is not set.
std::string ReadWarehousePassword();

}  // namespace nightjar
