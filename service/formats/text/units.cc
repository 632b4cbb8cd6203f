#include "formats/text/units.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/text.h"

namespace nightjar {
namespace {

using UnitTable = std::map<std::string, Unit, std::less<>>;

// By lower-case spelling, except where case tells bits from bytes.
UnitTable MakeUnitTable() {
  UnitTable table;
  const auto add = [&](const char* base, Direction direction, double factor, std::string_view spellings) {
    for (const std::string_view spelling : Split(spellings, ' ')) {
      table.emplace(spelling, Unit{base, factor, direction});
    }
  };
  const auto time = std::bind_front(add, "ns", Direction::kLower);
  time(1e-3, "ps picosecond picoseconds");
  time(1, "ns nsec nanos nanosecond nanoseconds");
  time(1e3, "us µs μs usec µsec micros microsecond microseconds");
  time(1e6, "ms msec millis millisecond milliseconds");
  time(1e9, "s sec secs second seconds");
  time(60e9, "min mins minute minutes");
  time(3600e9, "h hr hour hours");
  const auto size = std::bind_front(add, "B", Direction::kLower);
  size(1, "b byte bytes");
  size(1e3, "kb kilobyte kilobytes");
  size(1e6, "mb megabyte megabytes");
  size(1e9, "gb gigabyte gigabytes");
  size(1e12, "tb terabyte terabytes");
  size(0x1p10, "kib kibibytes");
  size(0x1p20, "mib mebibytes");
  size(0x1p30, "gib gibibytes");
  size(0x1p40, "tib tebibytes");
  size(1.0 / 8, "bit bits");
  size(1e3 / 8, "kbit Kb");
  size(1e6 / 8, "mbit Mb");
  size(1e9 / 8, "gbit Gb");
  const auto counted = [&](const char* base, std::string_view spellings) {
    add(base, Direction::kUnknown, 1, spellings);
  };
  counted("ops", "op ops operation operations iter iters iteration iterations");
  counted("req", "req reqs request requests");
  counted("items", "item items elem elems element elements");
  counted("%", "% percent pct");
  add("ops", Direction::kUnknown, 1e3, "kops");
  add("ops", Direction::kUnknown, 1e6, "mops");
  add("items", Direction::kUnknown, 1e3, "kelem");
  add("items", Direction::kUnknown, 1e6, "melem");
  add("items", Direction::kUnknown, 1e9, "gelem");
  add("allocs", Direction::kLower, 1, "alloc allocs allocations");
  add("cycles", Direction::kLower, 1, "cycle cycles");
  add("instructions", Direction::kLower, 1, "instruction instructions");
  add("errors", Direction::kLower, 1, "error errors failure failures");
  add("req/s", Direction::kHigher, 1, "rps");
  add("queries/s", Direction::kHigher, 1, "qps");
  add("tx/s", Direction::kHigher, 1, "tps");
  add("frames/s", Direction::kHigher, 1, "fps");
  add("ops/s", Direction::kHigher, 1, "hz iops");
  add("B/s", Direction::kHigher, 1e3 / 8, "kbps");
  add("B/s", Direction::kHigher, 1e6 / 8, "mbps");
  add("B/s", Direction::kHigher, 1e9 / 8, "gbps");
  add("B/s", Direction::kHigher, 1e3, "kBps KBps");
  add("B/s", Direction::kHigher, 1e6, "MBps");
  add("B/s", Direction::kHigher, 1e9, "GBps");
  // Samples a second, as signal processing writes them. Their case tells them from "ms/s".
  add("samples/s", Direction::kHigher, 1, "S/s Sa/s");
  add("samples/s", Direction::kHigher, 1e3, "kS/s KS/s kSa/s");
  add("samples/s", Direction::kHigher, 1e6, "MS/s MSa/s");
  add("samples/s", Direction::kHigher, 1e9, "GS/s GSa/s");
  return table;
}

const UnitTable& KnownUnits() {
  static const UnitTable table = MakeUnitTable();
  return table;
}

Unit SimpleUnit(std::string_view text) {
  const UnitTable& table = KnownUnits();
  text = Trim(text);
  auto found = table.find(text);
  if (found == table.end()) found = table.find(Lower(text));
  return found != table.end() ? found->second : Unit{std::string(text)};
}

// Each list has a space before and after every word. A plural in -s needs no entry.
constexpr std::string_view kFaultWords =
    " error err errored fail failed failure timeout drop dropped fault retry retries retransmit miss misses missed"
    " reject rejected rejection lost loss abort aborted conflict deadlock exception stall 4xx 5xx ";
constexpr std::string_view kWorkWords =
    " op operation it iter iteration req request response call rpc query queries tx txn transaction commit item elem"
    " element row record doc document key entry entries message msg event log span sample point line word char token"
    " tok frame image img pixel packet pkt file job task batch batches step node block hash hashes read write insert"
    " update lookup get put flop gflop tflop instruction insn b byte ";
constexpr std::string_view kWorkQualifiers =
    " k m g thousand million billion total successful completed processed sent received input output ";
constexpr std::string_view kCostWords = " alloc allocated allocation garbage gc ";
constexpr std::string_view kOverheadWords =
    " ns cycle wakeup switch switches interrupt irq syscall eviction swap pause collection restart warning joule ";
constexpr std::string_view kGainWords =
    " uptime lifetime mtbf idle free available headroom saved processed speedup throughput bandwidth ";

bool IsListed(std::string_view list, const std::string& word) {
  const auto holds = [&](const std::string& one) { return list.find(" " + one + " ") != std::string_view::npos; };
  return holds(word) || (word.ends_with('s') && holds(word.substr(0, word.size() - 1)));
}

bool HasWordOf(std::string_view list, std::string_view text) {
  return std::ranges::any_of(WordsOf(text), std::bind_front(IsListed, list));
}

// Every word must be known: "slow queries" are no work done.
bool IsWork(std::string_view text) {
  return HasWordOf(kWorkWords, text) && std::ranges::all_of(WordsOf(text), [](const std::string& word) {
           return IsListed(kWorkWords, word) || IsListed(kWorkQualifiers, word);
         });
}

Direction RatioDirection(const Unit& amount, const Unit& per) {
  const bool is_rate = per.base == "ns" || per.base == "cycles" || per.base == "clk";
  if (HasWordOf(kFaultWords, amount.base)) return Direction::kLower;
  // What a benchmark counts a second by one plain noun, such as "orders", is its work.
  const bool plain_noun = WordsOf(amount.base).size() == 1 && !HasWordOf(kCostWords, amount.base) &&
                          !HasWordOf(kOverheadWords, amount.base);
  if (is_rate) return plain_noun || IsWork(amount.base) ? Direction::kHigher : Direction::kUnknown;
  if (HasWordOf(kFaultWords, per.base) || amount.base == per.base) return Direction::kUnknown;
  // Bytes are a cost for each row, but a yield for each joule.
  return amount.base != "B" || IsWork(per.base) ? amount.direction : Direction::kUnknown;
}

Unit ParseBareUnit(std::string_view text) {
  if (const auto found = KnownUnits().find(Trim(text)); found != KnownUnits().end()) return found->second;
  const size_t slash = text.rfind('/');
  const size_t at = slash != std::string_view::npos ? slash : Lower(text).rfind(" per ");
  if (at == std::string_view::npos) return SimpleUnit(text);
  const Unit amount = SimpleUnit(text.substr(0, at));
  const Unit per = SimpleUnit(text.substr(at + (at == slash ? 1 : 5)));
  const Direction direction = RatioDirection(amount, per);
  if (per.base == "ns") return {amount.base + "/s", amount.factor * (1e9 / per.factor), direction};
  const bool is_cost_of_one = per.base == "ops" && amount.direction == Direction::kLower;
  return {is_cost_of_one ? amount.base : amount.base + "/" + per.base, amount.factor / per.factor, direction};
}

// "ms" for "median ms", "ms (p95)" or "ms, mean". Empty if `text` names no statistic.
std::string WithoutStatistic(std::string_view text) {
  static const std::string statistic = R"((?i:median|mean|average|avg|best|minimum|maximum|max|p\d+(?:\.\d+)?))";
  static const RE2 before(statistic + " +(.+)");
  static const RE2 after(R"((.+?)(?:,? +)" + statistic + R"(| *\((?:min|)" + statistic + R"()\)))");
  const re2::StringPiece piece(text.data(), text.size());
  std::string bare;
  if (!RE2::FullMatch(piece, before, &bare)) RE2::FullMatch(piece, after, &bare);
  return bare;
}

// "dropped logs", "cache misses" and "alloc rate" count faults or costs. "drop table" only says what was run.
bool CountsFaultsOrCosts(std::string_view benchmark) {
  const std::vector<std::string> words = WordsOf(benchmark);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!IsListed(kFaultWords, word) && !IsListed(kCostWords, word)) continue;
    const bool is_inflected = (word.ends_with('s') && word != "miss") || word.ends_with("ed") || word == "lost";
    if (is_inflected || (i + 1 < words.size() && words[i + 1] == "rate")) return true;
  }
  return false;
}

}  // namespace

Unit ParseUnit(std::string_view text) {
  Unit bare = ParseBareUnit(WithoutStatistic(Trim(text)));
  // A unit that means nothing here, such as "avg score", stays as it is written.
  if (bare.direction != Direction::kUnknown) return bare;
  return ParseBareUnit(text);
}

Direction ImpliedDirection(std::string_view metric, const Unit& unit) {
  if (unit.direction == Direction::kUnknown) return unit.direction;
  const bool contradicted = unit.direction == Direction::kLower
                                ? HasWordOf(kGainWords, metric)
                                : HasWordOf(kFaultWords, metric) || HasWordOf(kCostWords, metric);
  return contradicted ? Direction::kUnknown : unit.direction;
}

bool SpeaksAgainst(std::string_view benchmark, const Unit& unit, Direction claimed) {
  // Rates that have no entry among the units, such as "GFLOPS" and "img/sec/gpu".
  static const RE2 other_rate(R"((?i)flop|/s(?:ec|econd)?/)");
  if (claimed == Direction::kHigher) return ImpliedDirection(benchmark, unit) == Direction::kLower;
  const bool is_rate_of_work = unit.direction == Direction::kHigher ||
                               (unit.direction == Direction::kUnknown && RE2::PartialMatch(unit.base, other_rate));
  return claimed == Direction::kLower && is_rate_of_work && !CountsFaultsOrCosts(benchmark);
}

}  // namespace nightjar
