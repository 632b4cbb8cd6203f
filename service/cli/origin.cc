#include "cli/origin.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "forge/rest_forge.h"

namespace nightjar {
namespace {

bool OnlyAlnumOr(std::string_view text, std::string_view others) {
  const auto allowed = [&](unsigned char c) { return std::isalnum(c) || others.find(c) != std::string_view::npos; };
  return !text.empty() && std::all_of(text.begin(), text.end(), allowed);
}

// `site` is the forge's front page.
Origin OriginOnSite(const std::string& site, std::string_view host, bool in_subfolder, const std::string& name) {
  // People with two accounts give ssh an alias such as github.com-work.
  if (host == "github.com" || host.ends_with(".github.com") || host.starts_with("github.com-")) {
    return {name, fmt::format("https://github.com/{}.git", name), "github", "https://api.github.com"};
  }
  const std::string clone_url = fmt::format("{}/{}.git", site, name);
  if (host.ends_with(".ghe.com")) return {name, clone_url, "github", fmt::format("https://api.{}", host)};
  if (GlobMatch("*github*", host)) return {name, clone_url, "github", site + "/api/v3"};
  const bool gitea = GlobMatch("*gitea*", host) || GlobMatch("*forgejo*", host) || host == "codeberg.org";
  if (gitea || in_subfolder) return {name, clone_url, "gitea", site + "/api/v1", !gitea};
  return {name, clone_url, "github", site + "/api/v3", true};
}

}  // namespace

std::optional<Origin> ParseOrigin(std::string_view url) {
  const size_t scheme_end = url.find("://");
  const std::string scheme = scheme_end == std::string_view::npos ? "" : Lower(url.substr(0, scheme_end));
  if (scheme == "file") return std::nullopt;
  if (!scheme.empty()) url.remove_prefix(scheme_end + 3);
  // A password may hold any character, so all up to the last @ goes. If that @ is in a query, what follows is no host.
  const size_t at = url.rfind('@');
  if (at != std::string_view::npos && url.find_first_of("?#") < at) return std::nullopt;
  url.remove_prefix(at + 1);
  url = url.substr(0, url.find_first_of("?#"));
  const size_t path_start = url.find(scheme.empty() ? ':' : '/');
  if (path_start == std::string_view::npos) return std::nullopt;
  const std::string authority = Lower(url.substr(0, path_start));
  std::string path(url.substr(path_start + 1));
  while (path.ends_with('/')) path.pop_back();
  if (path.ends_with(".git")) path.resize(path.size() - 4);
  if (!path.starts_with('/')) path.insert(0, "/");
  const size_t owner = path.rfind('/', std::max<size_t>(path.rfind('/'), 1) - 1);
  if (owner == std::string::npos || !IsRepoName(path.substr(owner + 1))) return std::nullopt;
  if (!OnlyAlnumOr(authority, ".-_:[]") || !OnlyAlnumOr(path, "._-/~")) return std::nullopt;

  const std::string host = authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
  // The port of ssh says nothing of the port of the web.
  const std::string server = scheme == "http" || scheme == "https" ? scheme + "://" + authority : "https://" + host;
  return OriginOnSite(server + path.substr(0, owner), host, owner > 0, path.substr(owner + 1));
}

}  // namespace nightjar
