#include "base/distributions.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace nightjar {
namespace {

// Boost would work in long double, which is several times slower and gains nothing here.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr double kLeastTail = 1e-300;

}  // namespace

double NormalScoreOfTail(double probability) {
  return quantile(complement(boost::math::normal_distribution<double, InDoubles>(), probability));
}

double NormalScoreOfStudent(double t, double degrees_of_freedom) {
  const boost::math::students_t_distribution<double, InDoubles> student(degrees_of_freedom);
  return std::copysign(NormalScoreOfTail(std::max(cdf(complement(student, std::abs(t))), kLeastTail)), t);
}

double BinomialTail(int successes, int trials, double rate) {
  if (successes <= 0) return 1;
  if (successes > trials) return 0;
  return cdf(complement(boost::math::binomial_distribution<double, InDoubles>(trials, rate), successes - 1));
}

}  // namespace nightjar
