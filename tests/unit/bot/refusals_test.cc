#include "bot/publish/refusals.h"

#include <doctest/doctest.h>

#include "forge/forge_error.h"
#include "support/checks.h"

namespace nightjar {
namespace {

using std::chrono::seconds;

// How often a call that always gets `status` is made in ten attempts, a second apart.
int CallsMade(Refusals& refusals, int status, const std::string& content = "text") {
  int calls = 0;
  for (Time now = 1; now <= 10; ++now) {
    CHECK_THROWS_AS(refusals.Attempt("label:1", content, now,
                                     [&] {
                                       ++calls;
                                       throw ForgeError(ForgeError::Kind::kRefused, "no", {}, status);
                                     }),
                    ForgeError);
  }
  return calls;
}

TEST_CASE("only a refusal that cannot pass by itself is given up") {
  for (const int status : {301, 400, 403, 404, 410, 422}) {
    Refusals refusals(seconds(1));
    CHECK(CallsMade(refusals, status) == Refusals::kLeastTries);
    CHECK(refusals.GivenUp().value_or(Refusals::Standing()).since == 1);
  }
  for (const int status : {0, 401, 408, 409, 429, 500, 503}) {
    Refusals refusals(seconds(1));
    CHECK(CallsMade(refusals, status) == 10);
    CHECK_FALSE(refusals.GivenUp());
  }
}

TEST_CASE("a short spell of refusals gives nothing up") {
  Refusals patient(seconds(60));
  CHECK(CallsMade(patient, 403) == 10);
  CHECK_FALSE(patient.GivenUp());
  Refusals refusals(seconds(5));
  CHECK(CallsMade(refusals, 403) == 6);
  CHECK(refusals.GivenUp());
}

TEST_CASE("other content is tried afresh, and a success or forgetting ends the standing error") {
  Refusals refusals(seconds(1));
  CallsMade(refusals, 403);
  CHECK(CallsMade(refusals, 403) == 0);
  CHECK(CallsMade(refusals, 403, "other text") == Refusals::kLeastTries);
  CHECK_HOLDS(refusals.GivenUp().value_or(Refusals::Standing()).message, "gave up on label:1: no.");
  SUBCASE("success") {
    refusals.Attempt("label:1", "a third text", 20, [] {});
  }
  SUBCASE("forgetting") { CHECK(refusals.Forget()); }
  CHECK_FALSE(refusals.GivenUp());
  CHECK_FALSE(refusals.Forget());
}

}  // namespace
}  // namespace nightjar
