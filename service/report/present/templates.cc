#include "report/present/templates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <mustache.hpp>
#include <mutex>

#include "base/crypto.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/text.h"

namespace nightjar {

// Rendering writes to the library's own error state, so each render borrows a copy that no other thread has.
class Templates::Parsed {
 public:
  using Mustache = kainjow::mustache::mustache;

  explicit Parsed(Mustache original) : original_(std::move(original)) {}

  std::string Render(const kainjow::mustache::data& data) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::make_unique<Mustache>(original_));
    std::unique_ptr<Mustache> borrowed = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    std::string text = borrowed->render(data);
    lock.lock();
    if (idle_.size() < kMostIdle) idle_.push_back(std::move(borrowed));
    return text;
  }

 private:
  // Otherwise a burst of readers would leave a copy for each.
  static constexpr size_t kMostIdle = 4;

  const Mustache original_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Mustache>> idle_;
};

namespace {

using TemplateTexts = std::map<std::string, std::string>;

kainjow::mustache::data ToMustache(const View& view) {
  kainjow::mustache::object object;
  for (const auto& [key, value] : view.Values()) {
    if (const auto* flag = std::get_if<bool>(&value)) {
      object.emplace(key, *flag);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      object.emplace(key, *text);
    } else {
      auto& list = object.emplace(key, kainjow::mustache::data::type::list).first->second;
      for (const View& item : std::get<std::vector<View>>(value)) list.push_back(ToMustache(item));
    }
  }
  return object;
}

// Parts are pasted in once, here, where the library would parse them at every use.
std::string WithParts(const TemplateTexts& texts, const std::string& name, int depth) {
  constexpr int kDeepest = 8;
  const std::string& text = texts.at(name);
  std::string whole;
  size_t copied = 0;
  for (size_t open = text.find("{{>"); open != std::string::npos; open = text.find("{{>", copied)) {
    const size_t close = text.find("}}", open);
    const std::string part = fmt::format("part-{}.md", Trim(std::string_view(text).substr(open + 3, close - open - 3)));
    const auto line = std::count(text.begin(), text.begin() + open, '\n') + 1;
    if (close == std::string::npos || !texts.contains(part)) {
      throw InputError(fmt::format("{}:{}: there is no template {}", name, line, Quoted(part)));
    }
    if (depth == kDeepest) throw InputError(fmt::format("{}:{}: the parts include each other in a circle", name, line));
    std::string pasted = WithParts(texts, part, depth + 1);
    if (pasted.ends_with('\n')) pasted.pop_back();
    whole.append(text, copied, open - copied).append(pasted);
    copied = close + 2;
  }
  return whole.append(text, copied);
}

// A backslash at the end of a line joins the next to it, less its indent, so that one sentence can take many lines.
std::string JoinLines(std::string text) {
  for (size_t at = text.find("\\\n"); at != std::string::npos; at = text.find("\\\n", at)) {
    text.erase(at, text.find_first_not_of(" \t", at + 2) - at);
  }
  return text;
}

// Stands for a newline while the library renders, as that leaves blank lines where a section was skipped, and those
// would break a list in two. Views hold no control character but the newline.
constexpr char kLineEnd = '\x1E';

// A line that holds only a section's tag or a comment leaves no trace, as Mustache specifies.
std::string MarkLineEnds(std::string_view text) {
  std::string marked;
  for (const std::string_view line : Split(text, '\n')) {
    const std::string_view tag = Trim(line);
    const bool alone = tag.starts_with("{{") && tag.find_first_of("#^/!") == 2 && tag.find("}}") == tag.size() - 2;
    marked += alone ? tag : line;
    if (!alone) marked += kLineEnd;
  }
  return marked;
}

std::string EscapeForSlack(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return escaped;
}

kainjow::mustache::mustache ParseTemplate(const std::string& name, const std::string& text) {
  kainjow::mustache::mustache parsed(text);
  if (!parsed.is_valid()) throw InputError(fmt::format("{}: {}", name, parsed.error_message()));
  parsed.set_custom_escape(name.ends_with(".slack") ? EscapeForSlack : +[](const std::string& same) { return same; });
  return parsed;
}

// Sections that render nothing leave runs of blank lines.
std::string Tidy(std::string text) {
  std::replace(text.begin(), text.end(), kLineEnd, '\n');
  std::string tidy;
  tidy.reserve(text.size());
  for (const char c : Trim(text)) {
    if (c != '\n' || !tidy.ends_with("\n\n")) tidy += c;
  }
  return tidy + '\n';
}

}  // namespace

Templates::Templates(const std::map<std::string, std::string>& overrides) {
  // A template goes by its file's name alone, whichever of these holds it.
  constexpr std::array<std::string_view, 4> kFolders = {"templates/comment/", "templates/issue/", "templates/nightly/",
                                                        "templates/reports/"};
  TemplateTexts texts;
  std::vector<std::string> names;
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    const std::string_view folder = file.name.substr(0, file.name.rfind('/') + 1);
    if (std::ranges::count(kFolders, folder) == 0) continue;
    texts[names.emplace_back(file.name.substr(folder.size()))] = file.content;
  }
  std::ranges::sort(names);
  for (const auto& [name, text] : overrides) {
    if (!texts.contains(name)) {
      throw InputError(fmt::format("{}: no template has this name; the names are: {}", name, fmt::join(names, ", ")));
    }
    texts[name] = text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
    std::erase(texts[name], '\r');
    // By itself, so that an error in a part names the part.
    ParseTemplate(name, texts[name]);
  }
  for (const auto& [name, text] : texts) {
    parsed_[name] = std::make_shared<Parsed>(ParseTemplate(name, MarkLineEnds(JoinLines(WithParts(texts, name, 0)))));
    hash_ = Sha256(hash_ + text).substr(0, 12);
  }
}

std::string Templates::Render(const std::string& name, const View& view) const {
  const StageTimer timer(Stage::kRender);
  return Tidy(parsed_.at(name)->Render(ToMustache(view)));
}

std::string Templates::RenderWithin(const std::string& name, size_t max_bytes,
                                    const std::function<View(size_t most)>& make_view) const {
  constexpr size_t kMostItems = 256;
  for (size_t most = kMostItems;; most /= 2) {
    std::string text = Render(name, make_view(most));
    if (text.size() <= max_bytes) return text;
    // Cut between lines, as half a code span would let a user's text out.
    if (most == 1) return text.substr(0, text.rfind('\n', max_bytes - 1) + 1);
  }
}

}  // namespace nightjar
