#include "formats/results_reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/stages.h"
#include "formats/table/results_table.h"
#include "formats/text/gzip.h"
#include "formats/text/text_decoder.h"
#include "formats/tools/action_benchmark.h"
#include "formats/tools/asv.h"
#include "formats/tools/benchmark_dotnet.h"
#include "formats/tools/benchmark_js.h"
#include "formats/tools/cargo_bench.h"
#include "formats/tools/catch2_console.h"
#include "formats/tools/catch2_xml.h"
#include "formats/tools/go_bench.h"
#include "formats/tools/go_events.h"
#include "formats/tools/google_benchmark.h"
#include "formats/tools/jmh.h"
#include "formats/tools/json_samples.h"
#include "formats/tools/json_tools.h"
#include "formats/tools/k6.h"
#include "formats/tools/locust.h"
#include "formats/tools/other_outputs.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

template <typename Input>
struct InputFormat {
  std::string_view name;
  bool (*matches)(Input);
  void (*read)(Input, ResultsBuilder&);
};
using TextFormat = InputFormat<std::string_view>;
using JsonFormat = InputFormat<const JsonNode&>;

// In each list, the first that matches wins.
constexpr std::array kDocumentFormats = {
    TextFormat{"catch2-xml", IsCatch2Xml, ReadCatch2Xml},
    TextFormat{"table", IsResultsTable, ReadResultsTable},
    TextFormat{"locust", IsLocustStats, ReadLocustStats},
    TextFormat{"jmh-csv", IsJmhCsv, ReadJmhCsv},
};
constexpr std::array kLogFormats = {
    TextFormat{"catch2", IsCatch2Console, ReadCatch2Console},
    TextFormat{"go", IsGoBench, ReadGoBench},
    TextFormat{"cargo", IsCargoBench, ReadCargoBench},
    TextFormat{"criterion", IsCargoBench, ReadCargoBench},
    TextFormat{"divan", IsCargoBench, ReadCargoBench},
    TextFormat{"gungraun", IsCargoBench, ReadCargoBench},
    TextFormat{"iai-callgrind", IsCargoBench, ReadCargoBench},
    TextFormat{"benchmark-js", IsBenchmarkJs, ReadBenchmarkJs},
};
constexpr std::array kJsonFormats = {
    JsonFormat{"samples", IsJsonSamples, ReadJsonSamples},
    JsonFormat{"google-benchmark", IsGoogleBenchmark, ReadGoogleBenchmark},
    JsonFormat{"pytest-benchmark", IsPytestBenchmark, ReadPytestBenchmark},
    JsonFormat{"pyperf", IsPyperf, ReadPyperf},
    JsonFormat{"asv", IsAsv, ReadAsv},
    JsonFormat{"benchmarkdotnet", IsBenchmarkDotNet, ReadBenchmarkDotNet},
    JsonFormat{"vitest", IsVitest, ReadVitest},
    JsonFormat{"k6", IsK6Summary, ReadK6Summary},
    JsonFormat{"jmh", IsJmh, ReadJmh},
    JsonFormat{"hyperfine", IsHyperfine, ReadHyperfine},
    JsonFormat{"custom-json", IsCustomJson, ReadCustomJson},
    JsonFormat{"data-js", IsActionHistory, ReadActionHistory},
    JsonFormat{"bmf", IsBmf, ReadBmf},
    JsonFormat{"criterion-json", IsCriterionMessage, ReadCriterionMessage},
};

// The format called `wanted`; or, if that is empty, the first that `input` matches. Null if there is none.
template <typename Formats, typename Input>
const auto* ChooseFormat(const Formats& formats, const std::string& wanted, const Input& input) {
  const auto* found = std::find_if(formats.begin(), formats.end(), [&](const auto& format) {
    return wanted.empty() ? format.matches(input) : format.name == wanted;
  });
  return found == formats.end() ? nullptr : found;
}

// A log is read in one format, so the results of a second tool in it must not go unnoticed.
void WarnOfOtherTools(std::string_view log, const TextFormat& chosen, ResultsBuilder& builder) {
  auto last_read = chosen.read;
  for (const TextFormat& format : std::span(&chosen, kLogFormats.data() + kLogFormats.size())) {
    const bool is_alias = std::exchange(last_read, format.read) == format.read;
    if (is_alias || !format.matches(log)) continue;
    builder.Warn(
        fmt::format("read as {}, but it also holds {} output; to read that, give it again with --input-format {}",
                    chosen.name, format.name, format.name));
  }
}

[[noreturn]] void RefuseUnknownText(std::string_view log, const std::string& file) {
  if (const auto advice = AdviceOnText(log)) throw BadValue(*advice);
  std::string_view rest = Trim(log);
  if (rest.empty()) throw BadValue("the file holds only blank lines");
  const size_t line = LineAt(log, rest.data() - log.data());
  throw InputError(
      fmt::format("{}:{}: {} starts no known format: a table needs a header such as commit, time, scenario, metric, "
                  "value; and --input-format names one of {}",
                  file, line, Quoted(TakeLine(rest)), fmt::join(InputFormats(), ", ")));
}

// This and the next return the name of the format that they read.
std::string_view ReadJsonResults(std::string_view text, ResultsBuilder& builder) {
  std::string_view name;
  ForEachJsonDocument(text, builder.options().name, [&](const JsonNode& root) {
    const JsonFormat* format = ChooseFormat(kJsonFormats, builder.options().format, root);
    if (format == nullptr) {
      root.Fail(AdviceOnJson(root).value_or(
          R"(this JSON is in no known format; Nightjar's own samples have "scenario", "metric" and "value")"));
    }
    builder.ForgetRun();
    format->read(root, builder);
    name = format->name;
  });
  return name;
}

std::string_view ReadDecodedResults(std::string_view text, ResultsBuilder& builder) {
  const ReadOptions& options = builder.options();
  if (Trim(text).empty()) throw BadValue("the file is empty");
  const std::string_view json = WithoutDataJsWrapper(text);
  const auto is_wanted = [&](const JsonFormat& format) { return format.name == options.format; };
  if (options.format.empty() ? StartsLikeJson(json) && !StartsWithGoEvent(Trim(text))
                             : std::any_of(kJsonFormats.begin(), kJsonFormats.end(), is_wanted)) {
    return ReadJsonResults(json, builder);
  }
  if (const auto advice = options.format.empty() ? AdviceOnTable(text) : std::nullopt) throw BadValue(*advice);
  if (const TextFormat* format = ChooseFormat(kDocumentFormats, options.format, text)) {
    format->read(text, builder);
    return format->name;
  }
  const std::string log = CleanLog(text);
  if (const TextFormat* format = ChooseFormat(kLogFormats, options.format, log)) {
    format->read(log, builder);
    if (options.format.empty()) WarnOfOtherTools(log, *format, builder);
    return format->name;
  }
  RefuseUnknownText(log, options.name);
}

}  // namespace

Results ReadResults(std::string_view bytes, const ReadOptions& options) {
  const StageTimer timer(Stage::kRead);
  const std::vector<std::string> formats = InputFormats();
  if (!options.format.empty() && std::count(formats.begin(), formats.end(), options.format) == 0) {
    throw InputError(
        fmt::format("the input format {} is not one of: {}", Quoted(options.format), fmt::join(formats, ", ")));
  }
  if (bytes.size() > options.max_bytes) {
    throw LimitError(fmt::format("{}: larger than {} bytes", options.name, options.max_bytes));
  }
  std::string unpacked;
  if (IsGzip(bytes)) bytes = unpacked = Gunzip(bytes, options.name, options.max_bytes);
  std::string decoded;
  ResultsBuilder builder(options);
  std::string_view format;
  try {
    format = ReadDecodedResults(DecodeText(bytes, options.name, decoded), builder);
  } catch (const BadValue& error) {
    throw InputError(fmt::format("{}: {}", options.name, error.what()));
  }
  Results results = builder.Take();
  if (!results.series.empty() || format == "table" || format == "samples") return results;
  // Detection vouches for the format. A user's word does not, and most readers pass over what they do not know.
  const std::string nothing = fmt::format("{}: no results in the format {}", options.name, format);
  if (!options.format.empty()) throw InputError(nothing);
  results.warnings.push_back(nothing);
  return results;
}

std::vector<std::string> InputFormats() {
  std::vector<std::string> names;
  const auto add = [&](const auto& formats) {
    for (const auto& format : formats) names.emplace_back(format.name);
  };
  add(kDocumentFormats);
  add(kLogFormats);
  add(kJsonFormats);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace nightjar
