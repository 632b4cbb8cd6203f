#pragma once

namespace nightjar {

// The score that a standard normal variable exceeds with this probability, which lies strictly between 0 and 1.
double NormalScoreOfTail(double probability);

// The standard normal score that is as rare as `t` is under Student's distribution. It levels off near 37.
double NormalScoreOfStudent(double t, double degrees_of_freedom);

// The probability of `successes` or more in `trials`, each of which succeeds with probability `rate`.
double BinomialTail(int successes, int trials, double rate);

}  // namespace nightjar
