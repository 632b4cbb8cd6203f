#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// Some users of github-action-benchmark tell their benchmarks apart by the field "extra" alone. Those go by
// "name (label)", where the label is that field's first line. Note every run first.
class ExtraLabels {
 public:
  void Note(const JsonNode& benches);

  std::string Name(const JsonNode& bench) const;

  // Says so if a name of this run rests on a label, or if no label tells two benchmarks apart.
  void Warn(const JsonNode& benches, ResultsBuilder& builder) const;

 private:
  // What the runs show of one name.
  struct Uses {
    bool is_shared = false;  // By two labels in one run.
    size_t last_run = 0;
    std::string first_label;  // In the last run.
    size_t runs = 0;
    size_t count = 0;
    std::unordered_set<std::string> labels;
  };

  bool HasLabels(const std::string& name) const;

  std::unordered_map<std::string, Uses> uses_by_name_;
  size_t runs_ = 0;
};

}  // namespace nightjar
