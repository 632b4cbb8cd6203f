#include "forge/throttle.h"

#include <doctest/doctest.h>

#include "base/time.h"
#include "forge/forge_error.h"

namespace nightjar {

using namespace std::chrono_literals;

TEST_CASE("rate limits are read in GitHub's order, and stop every call") {
  const ForgeSettings settings{.write_interval = 0ms};
  Throttle throttle(settings);
  const HttpHeaders spent = {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", std::to_string(Now() + 1000)}};
  CHECK_FALSE(throttle.Observe({403, {}, "Resource not accessible"}));
  CHECK_NOTHROW(throttle.Admit("POST"));

  SUBCASE("retry-after wins") {
    HttpHeaders both = spent;
    both["retry-after"] = "30";
    CHECK(throttle.Observe({429, both}) == 30s);
  }
  SUBCASE("then the reset") { CHECK(throttle.Observe({403, spent}) > 900s); }
  SUBCASE("then a minute, doubling") {
    CHECK(throttle.Observe({403, {}, "You have exceeded a secondary rate limit"}) == 60s);
    CHECK(throttle.Observe({429}) == 120s);
  }
  SUBCASE("a success that used the last of the quota is no error") { CHECK_FALSE(throttle.Observe({200, spent})); }
  CHECK_THROWS_AS(throttle.Admit("GET"), ForgeError);
}

TEST_CASE("writes are short once five sixths of the hour's are used, and the rest may still be made") {
  const ForgeSettings settings{.write_interval = 0ms, .writes_per_hour = 12};
  Throttle throttle(settings);
  for (int made = 0; made < 12; ++made) {
    CHECK(throttle.IsShortOfWrites() == (made >= 10));
    throttle.Admit("PATCH");
  }
  const ForgeSettings unlimited;
  CHECK_FALSE(Throttle(unlimited).IsShortOfWrites());
}

TEST_CASE("edits count against the hourly share of writes, and reads do not") {
  const ForgeSettings settings{.write_interval = 0ms, .writes_per_hour = 3};
  Throttle throttle(settings);
  for (const char* method : {"GET", "POST", "PATCH", "GET", "DELETE"}) throttle.Admit(method);
  for (const char* method : {"POST", "PATCH", "PUT", "DELETE"}) CHECK_THROWS_AS(throttle.Admit(method), ForgeError);
  CHECK_NOTHROW(throttle.Admit("GET"));
}

}  // namespace nightjar
