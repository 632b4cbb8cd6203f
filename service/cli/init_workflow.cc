#include "cli/init_workflow.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/embedded.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace nightjar {

std::string OwnAction() {
  constexpr std::string_view kHome = NIGHTJAR_HOME;
  return kHome.empty() ? "" : fmt::format("{}/.github/actions/ci@v{}", kHome, Version());
}

std::string WorkflowText(const WorkflowChoices& choices) {
  const std::string to_be_written = "echo '::error::Put the command that runs your benchmarks here'; exit 1";
  const std::map<std::string_view, std::string> fills = {
      {"REF", JsonString(fmt::format("${{{{ inputs.commit || github.event.pull_request.head.sha || '{}' }}}}",
                                     fmt::join(Split(choices.branch, '\''), "''")))},
      {"BRANCH", JsonString(choices.branch)},
      {"COMMAND", JsonString(choices.command.empty() ? to_be_written : choices.command)},
      {"FILES", JsonString(choices.files.empty() ? "results.json" : fmt::format("{}", fmt::join(choices.files, "\n")))},
      {"OPTIONS", JsonString("--track " + choices.branch)},
      {"ACTION", JsonString(choices.action)}};
  std::string text;
  for (const std::string_view piece : Split(FindEmbedded("templates/ci/workflow.yml").value_or(""), '~')) {
    const auto fill = fills.find(piece);
    text += fill == fills.end() ? piece : fill->second;
  }
  return text;
}

}  // namespace nightjar
