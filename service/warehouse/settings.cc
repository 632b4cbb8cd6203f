#include "warehouse/settings.h"

#include "base/error.h"
#include "base/secret.h"
#include "formats/text/fields.h"
#include "warehouse/sql.h"

namespace nightjar {
namespace {

void CheckWarehouseUrl(const std::string& text) {
  ParseUrl(text);
  if (text.find_first_of("@?#") != std::string::npos) {
    throw InputError(
        "the warehouse's URL may hold no user, password or query; name the user apart, and put the password in "
        "NIGHTJAR_WAREHOUSE_PASSWORD");
  }
}

void CheckWarehouseUser(const std::string& user) { CheckName("warehouse's user", user); }

}  // namespace

WarehouseSettings ReadWarehouseSettings(TomlTable& table, const std::filesystem::path& folder) {
  WarehouseSettings settings{.since = table.DateTime("since")};
  Override(settings.url, table.String("url"));
  Override(settings.table, table.String("table"));
  Override(settings.user, table.String("user"));
  Override(settings.lookback_days, table.Integer("lookback_days", 1, 365));
  if (const auto ca_file = table.String("ca_file")) settings.network.ca_file = (folder / *ca_file).string();
  if (const auto seconds = table.Integer("timeout_seconds", 1, 3600)) {
    settings.network.timeout = std::chrono::seconds(*seconds);
  }
  table.Finish();
  const auto check = [&](const std::string& key, const auto& examine, const std::string& value) {
    try {
      examine(value);
    } catch (const InputError& error) {
      table.Fail(key, error.what());
    }
  };
  check("url", CheckWarehouseUrl, settings.url);
  check("table", SqlTableName, settings.table);
  check("user", CheckWarehouseUser, settings.user);
  return settings;
}

void CheckWarehouseSettings(const WarehouseSettings& settings) {
  CheckWarehouseUrl(settings.url);
  SqlTableName(settings.table);
  CheckWarehouseUser(settings.user);
}

std::string ReadWarehousePassword() {
  std::string password = ReadSecret("NIGHTJAR_WAREHOUSE_PASSWORD");
  if (password.find_first_of("\r\n") != std::string::npos) {
    throw InputError("NIGHTJAR_WAREHOUSE_PASSWORD holds a line break");
  }
  return password;
}

}  // namespace nightjar
