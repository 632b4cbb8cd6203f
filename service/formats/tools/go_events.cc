#include "formats/tools/go_events.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "formats/json/json_node.h"
#include "formats/json/json_reader.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

const RE2& GoEventPattern() {
  static const RE2 pattern(R"re((?m)^\{(?:"(?:Time|ImportPath)": ?"[^"\n]*", ?)?"Action": ?")re");
  return pattern;
}

}  // namespace

bool StartsWithGoEvent(std::string_view text) {
  re2::StringPiece piece(text.data(), text.size());
  return RE2::Consume(&piece, GoEventPattern());
}

bool HasGoEvents(std::string_view text) { return RE2::PartialMatch({text.data(), text.size()}, GoEventPattern()); }

std::vector<GoOutput> UnwrapGoEvents(std::string_view text, const std::string& name) {
  std::vector<GoOutput> outputs;
  std::map<std::string, size_t> indexes;
  const auto append = [&](const std::string& package, std::string_view piece, size_t number) {
    const auto [found, is_new] = indexes.try_emplace(package, outputs.size());
    GoOutput& output = is_new ? outputs.emplace_back() : outputs[found->second];
    output.text += piece;
    output.lines.insert(output.lines.end(), std::count(piece.begin(), piece.end(), '\n'), number);
  };
  size_t last = 0;
  ForEachLine(text, name, [&](std::string_view line, size_t number) {
    last = number;
    if (!StartsWithGoEvent(line)) return append("", std::string(line) + '\n', number);
    const nlohmann::json document = ParseJsonWithNan(line, name, number);
    const std::string place = fmt::format("{}:{}", name, number);
    const JsonNode event(document, place);
    if (event["Action"].Text() == "output") append(event["Package"].Text(), event["Output"].RawText(), number);
  });
  for (GoOutput& output : outputs) {
    output.text = CleanLog(output.text);
    output.lines.push_back(last);
  }
  return outputs;
}

}  // namespace nightjar
