// The system mask gs(H x) = b, and its diagonal as a preconditioner.
#pragma once

#include "apps/bdf/solvers/linear_system.h"

namespace tercet::bdf {

class HelmholtzOperator final : public Operator {
 public:
  // The first two must outlive it.
  HelmholtzOperator(ElementMatrices& matrices, const Constraints& constraints,
                    Helmholtz factors = {})
      : h(factors), matrices_(matrices), constraints_(constraints) {}

  [[nodiscard]] const Constraints& constraints() const override { return constraints_; }
  const Buffer<double>& apply(const Field& field, Field& image, const Halt& halt) override;
  const Buffer<double>& turn_and_apply(const Search& search, const Halt& halt) override;

  Helmholtz h;  // may change between solves

 private:
  ElementMatrices& matrices_;
  const Constraints& constraints_;
};

class Jacobi final : public Preconditioner {
 public:
  explicit Jacobi(const HelmholtzOperator& system) : system_(system) {}

  void apply(Field& residual, Field& result, const Halt& halt) override;
  [[nodiscard]] const Scaling* scaling() override;

 private:
  const HelmholtzOperator& system_;
  Scaling inverse_diagonal_;           // made when first needed
  std::optional<Helmholtz> inverted_;  // the operator whose diagonal that is
};

}  // namespace tercet::bdf
