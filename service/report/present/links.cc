#include "report/present/links.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/markdown.h"
#include "model/results.h"

namespace nightjar {
namespace {

constexpr std::string_view kGitHub = "https://github.com/";

}  // namespace

std::string Links::Commit(std::string_view commit) const {
  const std::string name = Code(ShortCommit(commit));
  return repo_url.empty() ? name : fmt::format("[{}]({}/commit/{})", name, repo_url, commit);
}

std::string Links::Compare(std::string_view from, std::string_view to, std::string_view text) const {
  return repo_url.empty() ? std::string(text) : fmt::format("[{}]({}/compare/{}...{})", text, repo_url, from, to);
}

std::string Links::Pull(PrNumber number) const {
  if (repo_url.starts_with(kGitHub)) {
    return fmt::format("[#{0}](https://redirect.github.com/{1}/pull/{0})", number, repo_url.substr(kGitHub.size()));
  }
  // Other forges have no address that spares the PR a backlink.
  const std::string page = Page(fmt::format("page=pull&pr={}", number));
  return page.empty() ? fmt::format("`#{}`", number) : fmt::format("[`#{}`]({})", number, page);
}

std::string Links::Issue(int number) const {
  if (repo_url.starts_with(kGitHub)) {
    return fmt::format("[#{0}](https://redirect.github.com/{1}/issues/{0})", number, repo_url.substr(kGitHub.size()));
  }
  // Gitea follows an address that ends in a slash, but does not take it for a reference.
  return repo_url.empty() ? fmt::format("`#{}`", number) : fmt::format("[`#{0}`]({1}/issues/{0}/)", number, repo_url);
}

std::string Links::Page(std::string_view parameters) const {
  return dashboard_url.empty() ? "" : fmt::format("{}&{}", dashboard_url, parameters);
}

std::string Links::PullPage(PrNumber number) const { return Page(fmt::format("page=pull&pr={}", number)); }

std::string Links::RegressionPage(std::string_view id) const { return Page(fmt::format("page=regressions&id={}", id)); }

std::string WebUrlOf(std::string_view clone_url) {
  const bool http = clone_url.starts_with("http://") || clone_url.starts_with("https://");
  if (!http && !clone_url.starts_with("git@") && !clone_url.starts_with("ssh://git@")) return "";
  std::string rest(clone_url.substr(clone_url.starts_with("git@") ? 0 : clone_url.find("://") + 3));
  rest.erase(0, rest.rfind('@') + 1);
  // An SSH port is not the web server's.
  if (const size_t colon = rest.find(':'); clone_url.starts_with("ssh://") && colon < rest.find('/')) {
    rest.erase(colon, rest.find('/') - colon);
  }
  if (clone_url.starts_with("git@")) std::replace(rest.begin(), rest.end(), ':', '/');
  while (rest.ends_with('/')) rest.pop_back();
  if (rest.ends_with(".git")) rest.resize(rest.size() - 4);
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("-._~/:%").find(c) != std::string::npos;
  };
  if (!std::all_of(rest.begin(), rest.end(), plain)) return "";
  return (clone_url.starts_with("http://") ? "http://" : "https://") + rest;
}

}  // namespace nightjar
