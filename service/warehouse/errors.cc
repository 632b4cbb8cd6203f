#include "warehouse/errors.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/log.h"
#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {
namespace {

// From ClickHouse's ErrorCodes.cpp.
constexpr int kQuotaExceeded = 201;
const std::set<int> kSignInCodes = {192, 193, 194, 516};
// Too many rows, timeout, too slow, memory, too many bytes, too large a result.
const std::set<int> kLimitCodes = {158, 159, 160, 241, 307, 396};
// A proxy that tired of waiting for the server. The second is Cloudflare's.
const std::set<int> kTimeoutStatuses = {504, 524};

std::string ShownLine(std::string_view text) {
  constexpr size_t kShownBytes = 300;
  return Shorten(Trim(OneLine(Redact(text.substr(0, text.find_first_of("\r\n"))))), kShownBytes);
}

// The report names the interval's end in the server's time zone, but not the zone. Zones differ by whole quarters of an
// hour, so this is the first moment that could be meant. If the quota still holds then, the next refusal gives the
// next.
std::chrono::seconds WaitForQuota(const std::string& report, Time now) {
  constexpr Time kQuarter = 900, kIfUnnamed = 60;
  // An end that has only just passed, by our clock, is not taken for one a quarter of an hour away.
  constexpr Time kClockSkew = 30, kIfJustPassed = 5;
  static const RE2 pattern(R"(Interval will end at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d))");
  std::string named;
  const auto end = RE2::PartialMatch(report, pattern, &named) ? ParseIsoTime(named) : std::nullopt;
  if (!end) return std::chrono::seconds(kIfUnnamed);
  const Time left = ((*end - now + kClockSkew) % kQuarter + kQuarter) % kQuarter - kClockSkew;
  return std::chrono::seconds(left < 0 ? kIfJustPassed : left + 1);
}

}  // namespace

ServerError FindServerError(std::string_view body) {
  // A report comes last, so the rows of a long answer need not be searched.
  constexpr size_t kSearchedBytes = 64 << 10;
  // "Code: 241. DB::Exception: ..."; old servers have a comma. In a JSON answer it is the string "exception".
  static const RE2 pattern(R"re((Code: (\d{1,5})[.,] [^\r\n]*?)"?,?(?:[\r\n]|\}?$))re", RE2::Latin1);
  const std::string tail(body.substr(body.size() - std::min(body.size(), kSearchedBytes)));
  ServerError error;
  RE2::PartialMatch(tail, pattern, &error.text, &error.code);
  return error;
}

void FailOnReply(int status, std::string_view body, Time now) {
  const ServerError error = FindServerError(body);
  const std::string message =
      fmt::format("the warehouse answered {}: {}", status, ShownLine(error.code != 0 ? error.text : body));
  if (error.code == kQuotaExceeded) {
    const std::chrono::seconds wait = WaitForQuota(error.text, now);
    throw WarehouseQuotaError(fmt::format("{}; asking again at {}", message, FormatTime(now + wait.count())), wait);
  }
  if (kLimitCodes.contains(error.code) || kTimeoutStatuses.contains(status)) throw WarehouseLimitError(message);
  if (status == 401 || status == 403 || kSignInCodes.contains(error.code)) {
    throw WarehouseError(message + "; check the user and NIGHTJAR_WAREHOUSE_PASSWORD");
  }
  throw WarehouseError(error.code != 0 ? message : message + "; is the URL that of ClickHouse's HTTP interface?");
}

}  // namespace nightjar
