#include "warehouse/errors.h"

#include <doctest/doctest.h>

#include "support/checks.h"

namespace nightjar {
namespace {

// The wait, in seconds, that a refusal at 10:20:00 UTC leads to.
int64_t WaitAfter(const std::string& report) {
  try {
    FailOnReply(500, report, MakeTime(2026, 5, 4, 10, 20).value_or(0));
  } catch (const WarehouseQuotaError& error) {
    return error.wait.count();
  }
}

int64_t WaitUntil(const std::string& local_time) {
  return WaitAfter(
      "Code: 201. DB::Exception: Quota for user `play` for 3600s has been exceeded. Interval will end at " +
      local_time + ". (QUOTA_EXCEEDED)");
}

}  // namespace

TEST_CASE("a quota is waited for until the first moment that its end can mean, in any zone") {
  for (const char* in_a_minute : {"2026-05-04 10:21:00", "2026-05-04 15:51:00", "2026-05-03 23:21:00"}) {
    CHECK(WaitUntil(in_a_minute) == 61);
  }
  CHECK(WaitUntil("2026-05-04 11:00:00") == 601);
  CHECK(WaitUntil("2026-05-04 10:19:58") == 5);
  CHECK(WaitAfter("Code: 201, e.displayText() = DB::Exception: Quota exceeded") == 60);
}

TEST_CASE("an error is found after the rows, in each way that servers write it") {
  const std::string rows = R"({"data": [{"name": "Code: red"},)" + std::string(100'000, ' ');
  for (const char* ending : {"Code: 241. Out of memory\n", "],\n\"exception\": \"Code: 241. Out of memory\"\n}\n",
                             "\r\n__exception__\r\ntag\r\nCode: 241. Out of memory\n25 tag\r\n__exception__\r\n"}) {
    CAPTURE(ending);
    CHECK(RefusalOf<WarehouseLimitError>([&] { FailOnReply(200, rows + ending, 0); }) ==
          "the warehouse answered 200: Code: 241. Out of memory");
  }
  CHECK(FindServerError(rows).code == 0);
}

}  // namespace nightjar
