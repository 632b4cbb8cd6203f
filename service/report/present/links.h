#pragma once

#include <string>
#include <string_view>

#include "model/numbers.h"

namespace nightjar {

// Where things are on the web. With no address, they are named without a link.
struct Links {
  std::string repo_url;       // "https://github.com/acme/keeper"
  std::string dashboard_url;  // Of this repository and branch; a page's own parameters follow after "&".

  std::string Commit(std::string_view commit) const;
  std::string Compare(std::string_view from, std::string_view to, std::string_view text) const;
  // Names a PR without leaving a backlink on it.
  std::string Pull(PrNumber number) const;
  // The same for an issue.
  std::string Issue(int number) const;
  // The address of a dashboard page, such as "page=pull&pr=12"; empty without a dashboard.
  std::string Page(std::string_view parameters) const;
  std::string PullPage(PrNumber number) const;
  std::string RegressionPage(std::string_view id) const;
};

// The web page of a clone URL, without any credentials; empty if it has none.
std::string WebUrlOf(std::string_view clone_url);

}  // namespace nightjar
