#pragma once

#include <optional>
#include <span>
#include <vector>

namespace nightjar {

// Interpolates linearly between ranks. `values` must not be empty, and is reordered.
double QuantileInPlace(std::span<double> values, double fraction);

// `values` must not be empty.
inline double Quantile(std::vector<double> values, double fraction) { return QuantileInPlace(values, fraction); }
inline double MedianInPlace(std::span<double> values) { return QuantileInPlace(values, 0.5); }
inline double Median(std::vector<double> values) { return MedianInPlace(values); }

// Empty for fewer than two values.
std::optional<double> SampleStddev(std::span<const double> values);

// Turns a median absolute deviation into the standard deviation of a normal distribution.
inline constexpr double kDeviationsPerMad = 1.4826;

}  // namespace nightjar
