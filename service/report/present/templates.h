#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "report/present/view.h"

namespace nightjar {

// GitHub refuses a comment of 65,536 characters.
inline constexpr size_t kMaxCommentBytes = 60'000;

// The Mustache files of templates/, with a user's own in place of some. Thread-safe.
class Templates {
 public:
  // `overrides` maps a name such as "comment.md" to its text. Throws InputError for an unknown name or bad syntax.
  explicit Templates(const std::map<std::string, std::string>& overrides = {});

  std::string Render(const std::string& name, const View& view) const;

  // Renders `make_view(most)`, halving `most`, the items that a list may have, until the text fits.
  std::string RenderWithin(const std::string& name, size_t max_bytes,
                           const std::function<View(size_t most)>& make_view) const;

  const std::string& Hash() const { return hash_; }

 private:
  class Parsed;

  std::map<std::string, std::shared_ptr<Parsed>> parsed_;
  std::string hash_;
};

}  // namespace nightjar
