// Where GitHub and Gitea differ.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "forge/payloads.h"
#include "forge/rest_forge.h"
#include "model/results.h"

namespace nightjar {
namespace {

class GitHubForge : public RestForge {
 public:
  using RestForge::RestForge;

 protected:
  Spelling spelling() const override {
    return {"per_page=100", "sort=updated&direction=desc", "/commit/sha", "creator=", true};
  }

  void CompletePull(ForgePull& pull) override {
    if (!pull.merge_commit.empty()) return;
    ForEach(fmt::format("issues/{}/events", pull.number), [&](const nlohmann::json& event) {
      const std::string commit = TextAt(event, "/commit_id");
      if (TextAt(event, "/event") == "merged" && IsCommitPrefix(commit)) pull.merge_commit = commit;
    });
  }

  nlohmann::json LabelToAdd(const std::string& label) override { return label; }
  std::string LabelToRemove(const nlohmann::json& label) const override { return UrlEncode(TextAt(label, "/name")); }
};

class GiteaForge : public RestForge {
 public:
  using RestForge::RestForge;

 protected:
  Spelling spelling() const override {
    return {"limit=50", "sort=recentupdate", "/commit/id", "type=issues&created_by="};
  }

  void CompletePull(ForgePull& pull) override {
    if (pull.commit_count) return;
    int count = 0;
    ForEach(fmt::format("pulls/{}/commits?verification=false&files=false", pull.number),
            [&](const nlohmann::json&) { ++count; });
    pull.commit_count = std::max(count, 1);
  }

  // Gitea takes only labels that exist, and only by their ids.
  nlohmann::json LabelToAdd(const std::string& label) override {
    std::optional<int64_t> id;
    ForEach("labels", [&](const nlohmann::json& known) {
      if (!id && TextAt(known, "/name") == label) id = IntegerAt(known, "/id");
    });
    if (!id) id = IntegerAt(JsonOf(Call("POST", "labels", JsonText({{"name", label}, {"color", "#ededed"}}))), "/id");
    return id.value_or(0);
  }

  std::string LabelToRemove(const nlohmann::json& label) const override {
    return std::to_string(IntegerAt(label, "/id").value_or(0));
  }
};

}  // namespace

std::unique_ptr<RestForge> RestForge::Open(ForgeClient& client, std::string name) {
  if (client.settings().kind == ForgeKind::kGitea) return std::make_unique<GiteaForge>(client, std::move(name));
  return std::make_unique<GitHubForge>(client, std::move(name));
}

}  // namespace nightjar
