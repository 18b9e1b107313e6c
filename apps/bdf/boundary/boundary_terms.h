// The boundary's part in a step, on the device. Every call is collective.
#pragma once

#include "apps/bdf/boundary/face_values.h"

namespace tercet::bdf {

// A number for each of some places in a field. No address may come twice if they are put.
class FieldPoints {
 public:
  FieldPoints(Device& device, const std::vector<Index>& addresses)
      : device_(device), addresses_(device, addresses), numbers_(device, addresses_.size()) {}

  void set(std::span<const double> numbers) { numbers_.write(numbers); }
  void put_into(Field& field, bool add);
  [[nodiscard]] std::vector<double> taken_from(const Field& field);

 private:
  Device& device_;
  Buffer<Index> addresses_;
  Buffer<double> numbers_;
};

// The values of faces, on their way into a field.
class PlacedValues {
 public:
  PlacedValues(const Space& space, FaceValues its_values);

  void write_into(Field& field, double time) { put(field, time, false); }
  void add_to(Field& field, double time) { put(field, time, true); }

  FaceValues values;

 private:
  void put(Field& field, double time, bool add);

  FieldPoints points_;
  bool is_placed_ = false;
};

// The flux of a vector field through some of the faces.
class NormalFlux {
 public:
  // The space must outlive it. `includes` takes a face's place among the mesh's names.
  NormalFlux(Space& space, const RankMesh& mesh, const std::function<bool(std::size_t)>& includes);

  // source -= factor nA . field
  void subtract(double factor, const Field& field, Field& source) const;

  // Adds to the velocity's explicit terms: see cancel_entering_convection().
  void cancel_entering(const Geometry& geometry, const Field& velocity, Field& terms) const;

  // The sums of nA . field and of its magnitude.
  [[nodiscard]] std::vector<double> totals(const Field& field);

 private:
  Space& space_;
  Buffer<int> addresses_;
  Reals areas_;
  Buffer<double> terms_, derivative_;
};

}  // namespace tercet::bdf
