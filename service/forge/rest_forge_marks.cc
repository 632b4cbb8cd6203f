// What a repository gets besides comments: labels, checks and workflow runs.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "forge/payloads.h"
#include "forge/rest_forge.h"

namespace nightjar {
namespace {

constexpr const char* kCheckName = "Nightjar";
// By CommitCheck::Conclusion. A status has no "neutral", and missing evidence must not show as a success.
constexpr std::array kCheckConclusions = {"success", "neutral", "neutral", "failure"};
constexpr std::array kStatusStates = {"success", "success", "error", "failure"};

}  // namespace

std::vector<std::string> RestForge::Labels() {
  std::vector<std::string> names;
  ForEach("labels", [&](const nlohmann::json& label) { names.push_back(TextAt(label, "/name")); });
  return names;
}

void RestForge::SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>& ours) {
  const std::string path = fmt::format("issues/{}/labels", pr);
  bool present = false;
  std::vector<std::string> outdated;
  ForEach(path, [&](const nlohmann::json& one) {
    const std::string name = TextAt(one, "/name");
    present = present || name == label;
    if (name == label || std::count(ours.begin(), ours.end(), name) == 0) return;
    outdated.push_back(LabelToRemove(one));
  });
  const auto add = [&] {
    if (present || label.empty()) return;
    const nlohmann::json added = LabelToAdd(label);
    Call("POST", path, JsonText({{"labels", nlohmann::json::array({added})}}));
  };
  const auto remove = [&] {
    for (const std::string& name : outdated) {
      IgnoringNotFound([&] { Call("DELETE", fmt::format("{}/{}", path, name)); });
    }
  };
  // A label that may not be created must not keep a wrong one in place.
  TryEach({add, remove});
}

// Only an App can make check runs.
bool RestForge::ChecksHaveSummary() const { return client_.settings().IsApp(); }

void RestForge::PublishCheck(const CommitCheck& check) {
  const auto conclusion = static_cast<size_t>(check.conclusion);
  if (!ChecksHaveSummary()) {
    nlohmann::json status = {
        {"state", kStatusStates[conclusion]}, {"context", kCheckName}, {"description", check.title}};
    if (!check.url.empty()) status["target_url"] = check.url;
    Call("POST", "statuses/" + check.commit, JsonText(status));
    return;
  }
  const std::string external_id = fmt::format("pr-{}", check.pr);
  nlohmann::json run = {{"name", kCheckName},
                        {"external_id", external_id},
                        {"status", "completed"},
                        {"conclusion", kCheckConclusions[conclusion]},
                        {"output", {{"title", check.title}, {"summary", check.summary}}}};
  if (!check.url.empty()) run["details_url"] = check.url;
  const nlohmann::json listed = JsonOf(Call(
      "GET", fmt::format("commits/{}/check-runs?check_name={}&filter=all&per_page=100", check.commit, kCheckName)));
  for (const nlohmann::json& known : At(listed, "/check_runs")) {
    const auto app = IntegerAt(known, "/app/id");
    if (TextAt(known, "/external_id") != external_id || (app && app != client_.Identity().app_id)) continue;
    Call("PATCH", fmt::format("check-runs/{}", IntegerAt(known, "/id").value_or(0)), JsonText(run));
    return;
  }
  run["head_sha"] = check.commit;
  Call("POST", "check-runs", JsonText(run));
}

std::string RestForge::WorkflowState(const std::string& workflow) {
  return TextAt(JsonOf(Call("GET", "actions/workflows/" + UrlEncode(workflow))), "/state");
}

void RestForge::DispatchWorkflow(const std::string& workflow, const std::string& ref,
                                 const std::map<std::string, std::string>& inputs) {
  Call("POST", fmt::format("actions/workflows/{}/dispatches", UrlEncode(workflow)),
       JsonText({{"ref", ref}, {"inputs", inputs}}));
}

}  // namespace nightjar
