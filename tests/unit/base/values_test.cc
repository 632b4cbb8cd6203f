#include <doctest/doctest.h>
#include <fmt/format.h>

#include <limits>

#include "base/crypto.h"
#include "base/http_client.h"
#include "base/json_writer.h"
#include "base/statistics.h"
#include "support/checks.h"

namespace nightjar {
namespace {

TEST_CASE("quantiles interpolate, without overflow") {
  CHECK(Median({3, 1, 2}) == 2);
  CHECK(Median({4, 1, 2, 3}) == 2.5);
  CHECK(Median({1.7e308, 1.7e308}) == 1.7e308);
  CHECK(Quantile({0, 100}, 0.95) == doctest::Approx(95));
  CHECK(Quantile({7}, 1) == 7);
}

TEST_CASE("the sample standard deviation survives a large mean") {
  CHECK(SampleStddev(std::vector{1e12 + 1, 1e12 + 2, 1e12 + 3}) == 1);
  CHECK_FALSE(SampleStddev(std::vector{1.0}));
}

TEST_CASE("JSON keys and texts of any length are written whole") {
  for (size_t length = 0; length < 300; ++length) {
    const std::string text(length, 'x');
    std::string out;
    JsonWriter(out).BeginObject().Field(text, text).Field(text + '"', text).EndObject();
    CHECK(out == fmt::format(R"({{"{0}":"{0}","{0}\"":"{0}"}})", text));
  }
}

TEST_CASE("JSON is valid whatever it is given") {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Field("text", "\"\\\n\x01é\xFF").Field("nan", std::numeric_limits<double>::quiet_NaN());
  json.Field("zero", -0.0).Field("exact", 0.1 + 0.2).Field("absent", std::optional<int>());
  json.Field("none", std::vector<int>())
      .Field("some", std::vector{std::numeric_limits<int>::min(), 2})
      .Field("yes", true)
      .EndObject();
  CHECK(out == R"({"text":"\"\\\n\u0001é\ufffd","nan":null,"zero":0,"exact":0.30000000000000004,"absent":null,)"
               R"("none":[],"some":[-2147483648,2],"yes":true})");
}

TEST_CASE("digests match the vectors of FIPS 180 and RFC 4231") {
  CHECK(Sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(HmacSha256("Jefe", "what do ya want for nothing?") ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  CHECK(Base64Url("\xFB\xFF") == "-_8");
  CHECK(SecretsEqual("token", "token"));
  CHECK_FALSE(SecretsEqual("token", "token2"));
  CHECK_THROWS_AS(SignRs256("no key", "data"), InputError);
}

TEST_CASE("a URL's origin is canonical, and a bad URL is not repeated") {
  const Url url = ParseUrl("HTTPS://me:p%40ss@Forge.Example:443/a?b");
  CHECK(url.origin == "https://forge.example");
  CHECK(url.target == "/a?b");
  CHECK(url.password == "p@ss");
  CHECK(ParseUrl("http://me:a+b@c%20d@proxy:3128").password == "a+b@c d");
  CHECK(ParseUrl("http://one#@other").host == "one");
  CHECK(ParseUrl("http://[::1]:8080").origin == "http://[::1]:8080");
  for (const char* bad : {"ftp://hidden", "http://hidden:0", "http://hidden/a b", "http://hidden@"}) {
    CHECK_HOLDS(RefusalOf([&] { ParseUrl(bad); }), "a URL");
    CHECK_LACKS(RefusalOf([&] { ParseUrl(bad); }), "hidden");
  }
}

}  // namespace
}  // namespace nightjar
