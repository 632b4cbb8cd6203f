#include "formats/tools/catch2_xml.h"

#include <algorithm>
#include <pugixml.hpp>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/text/text_decoder.h"
#include "formats/tools/namesakes.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

class Catch2XmlPass {
 public:
  Catch2XmlPass(std::string_view text, NumberReader& numbers, ResultsBuilder& builder)
      : unread_(text), numbers_(numbers), builder_(builder) {}

  void ReadChildren(const pugi::xml_node& parent, const std::string& path, int depth) {
    constexpr int kMaxDepth = 64;
    if (depth > kMaxDepth) throw BadValue(fmt::format("XML nested deeper than {}", kMaxDepth));
    for (const pugi::xml_node& node : parent.children()) {
      const std::string_view tag = node.name();
      if (tag == "Catch" || tag == "Catch2TestRun" || tag == "Group") ReadChildren(node, path, depth + 1);
      if (tag != "TestCase" && tag != "Section" && tag != "BenchmarkResults") continue;
      AdvanceTo(node);
      const std::string name = path + std::string(Trim(node.attribute("name").value()));
      CheckName("scenario", name);
      if (tag != "BenchmarkResults") {
        ReadChildren(node, name + "/", depth + 1);
      } else if (const pugi::xml_attribute mean = node.child("mean").attribute("value");
                 mean && !node.child("failed")) {
        repeats_.Note(name);
        builder_.Add({name, {}, kTimeMetric, "ns"}, numbers_.Read(mean.value(), line_));
      } else {
        builder_.AddError(name);
      }
    }
  }

  size_t line() const { return line_; }

 private:
  void AdvanceTo(const pugi::xml_node& node) {
    const size_t step = std::clamp<ptrdiff_t>(node.offset_debug() - offset_, 0, unread_.size());
    line_ += LineAt(unread_, step) - 1;
    unread_.remove_prefix(step);
    offset_ += step;
  }

  std::string_view unread_;
  ptrdiff_t offset_ = 0;
  size_t line_ = 1;
  NumberReader& numbers_;
  ResultsBuilder& builder_;
  RepeatedNames repeats_{builder_};
};

}  // namespace

bool IsCatch2Xml(std::string_view text) {
  return Trim(text).starts_with('<') && text.find("<Catch") != std::string_view::npos;
}

void ReadCatch2Xml(std::string_view text, ResultsBuilder& builder) {
  constexpr ptrdiff_t kMaxNodes = 4'000'000;
  const std::string& file = builder.options().name;
  if (std::count_if(text.begin(), text.end(), [](char c) { return c == '<' || c == '='; }) > kMaxNodes) {
    throw LimitError(fmt::format("{}: more than {} XML tags and attributes; split the file", file, kMaxNodes));
  }
  pugi::xml_document document;
  const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw InputError(fmt::format("{}:{}: not valid XML: {}", file, LineAt(text, parsed.offset), parsed.description()));
  }
  ReadWithNumbers(builder, NumberReader::Habit::kPoint, [&](NumberReader& numbers) {
    Catch2XmlPass pass(text, numbers, builder);
    try {
      pass.ReadChildren(document, "", 0);
    } catch (const BadValue& error) {
      throw InputError(fmt::format("{}:{}: {}", file, pass.line(), error.what()));
    }
  });
}

}  // namespace nightjar
