#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/tuning/calibration.h"

namespace nightjar {

// The banded metrics as a rules file would name them, without floors yet. A rule takes in every spelling of its name,
// so "Time" and "time" share one band.
class BandedMetrics {
 public:
  explicit BandedMetrics(const Catalog& catalog);

  const std::map<std::string, ProposedBand>& ByName() const { return bands_; }
  // Of a banded series.
  const ProposedBand& Of(SeriesId id) const { return bands_.at(names_.at(catalog_[id].metric)); }

  // Either way, in the scale of its metric's band. Empty from a zero baseline.
  std::optional<double> SwingOf(const Row& row) const;

 private:
  const std::string& NameInRules(const std::string& metric);
  void AddBanded(const SeriesInfo& series);
  void KeepUnjudged(const SeriesInfo& series);

  const Catalog& catalog_;
  Rules named_;  // Holds only the names so far.
  std::map<std::string, std::string> names_;
  std::map<std::string, ProposedBand> bands_;
};

}  // namespace nightjar
