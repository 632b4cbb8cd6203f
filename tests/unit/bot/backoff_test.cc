#include "bot/facts/backoff.h"

#include <doctest/doctest.h>

namespace nightjar {
namespace {

TEST_CASE("the first five retries come within the poll interval, and the rest within four") {
  for (const std::chrono::milliseconds poll : {std::chrono::seconds(1), std::chrono::seconds(300)}) {
    Backoff backoff;
    for (int retry = 1; retry <= 100; ++retry) {
      backoff.Fail(Instant(), poll);
      CHECK_FALSE(backoff.Due(Instant()));
      CHECK(backoff.Due(Instant() + (retry <= 5 ? poll : 4 * poll)));
    }
  }
}

TEST_CASE("a retry waits for as long as the other side asked") {
  Backoff backoff;
  backoff.Fail(Instant(), std::chrono::seconds(1), std::chrono::seconds(600));
  CHECK_FALSE(backoff.Due(InstantOf(599)));
  CHECK(backoff.Due(InstantOf(600)));
}

}  // namespace
}  // namespace nightjar
