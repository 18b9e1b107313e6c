#include "common/io/xdmf.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace tercet::xdmf {
namespace {

constexpr std::string_view frame_start = "<Grid Name=\"step ";

std::string data_item(const std::string& link, const std::string& name, const ArrayShape& shape,
                      Stored type = Stored::float64) {
  return fmt::format(
      R"(    <DataItem Format="HDF" NumberType="{}" Precision="{}" Dimensions="{}">{}:/{}</DataItem>)"
      "\n",
      type == Stored::float64 ? "Float" : "Int", type == Stored::int32 ? 4 : 8,
      fmt::join(shape, " "), link, name);
}

}  // namespace

std::string opening(const std::string& mesh_checksum) {
  return fmt::format(R"(<?xml version="1.0"?>
<Xdmf Version="2.0">
<!-- mesh {} -->
<Domain>
<Grid Name="fields" GridType="Collection" CollectionType="Temporal">
)",
                     mesh_checksum);
}

std::string closing() { return "</Grid>\n</Domain>\n</Xdmf>\n"; }

std::string frame(Index step, double time, const std::string& contents) {
  return fmt::format("{}{}\" GridType=\"Uniform\">\n  <Time Value=\"{}\"/>\n{}</Grid>\n",
                     frame_start, step, time, contents);
}

std::string_view frames_before(std::string_view series, Index step) {
  series = series.substr(0, series.rfind(closing()));
  series.remove_prefix(std::min(series.find(frame_start), series.size()));
  for (std::size_t at = 0; (at = series.find(frame_start, at)) != std::string_view::npos; ++at) {
    Index number = 0;
    std::from_chars(series.data() + at + frame_start.size(), series.data() + series.size(), number);
    if (number >= step) return series.substr(0, at);
  }
  return series;
}

// A plane is listed cell by cell too: on a structured one, VTK's reader loses either the vectors
// or the cells' values.
std::string grid(const std::string& link, Index points, const ArrayShape& cells, Stored index_type,
                 bool is_plane) {
  const char* solid = cells.back() == 4 ? "Tetrahedron" : "Hexahedron";
  return fmt::format(R"(  <Topology TopologyType="{}" NumberOfElements="{}">
{}  </Topology>
  <Geometry GeometryType="XYZ">
{}  </Geometry>
)",
                     is_plane ? "Quadrilateral" : solid, cells.front(),
                     data_item(link, "cells", cells, index_type),
                     data_item(link, "points", {points, 3}));
}

std::string attribute(const std::string& link, const FieldSource& field, const ArrayShape& shape) {
  return fmt::format(R"(  <Attribute Name="{}" AttributeType="{}" Center="{}">
{}  </Attribute>
)",
                     field.name, field.width == 1 ? "Scalar" : "Vector",
                     field.centre == Centre::point ? "Node" : "Cell",
                     data_item(link, field.name, shape));
}

}  // namespace tercet::xdmf
