// The boundary's part in a step, on the device. Every call is collective.
#pragma once

#include "apps/bdf/boundary/face_values.h"

namespace tercet::bdf {

// The values of faces, on their way into a field.
class PlacedValues {
 public:
  PlacedValues(const Space& space, FaceValues its_values);

  void write_into(Field& field, double time) { put(field, time, false); }
  void add_to(Field& field, double time) { put(field, time, true); }

  // Whether write_into() or add_to() has been called.
  [[nodiscard]] bool is_placed() const { return is_placed_; }

  FaceValues values;

 private:
  void put(Field& field, double time, bool add);

  Device& device_;
  Buffer<Index> addresses_;
  Buffer<double> numbers_;
  bool is_placed_ = false;
};

// The faces of one type, in the pressure's source.
class NormalFlux {
 public:
  // The space must outlive it.
  NormalFlux(const Space& space, const RankMesh& mesh, std::span<const Face> faces, FaceType type);

  // source -= factor nA . field
  void subtract(double factor, const Field& field, Field& source) const;

 private:
  const Space& space_;
  Buffer<int> addresses_;
  Buffer<double> areas_;
};

// The pressure at outflows.
class Outflow {
 public:
  // The space and the faces must outlive it.
  Outflow(Space& space, const RankMesh& mesh, std::span<const Face> faces, double density);

  // The faces' values are in `velocity`, and the last step's in `last_velocity`.
  void impose(double time, const Field& velocity, const Field& last_velocity, Field& pressure);

  // The greatest given pressure less the least, but never below what rounding leaves of their size.
  [[nodiscard]] double range_at(double time);

 private:
  void find_backflow_points(const RankMesh& mesh, std::span<const Face> faces);

  Space& space_;
  double density_;
  PlacedValues given_;
  std::optional<double> range_;
  // As subtract_backflow() takes them.
  Buffer<int> addresses_, given_components_;
  Buffer<double> normals_;
};

}  // namespace tercet::bdf
