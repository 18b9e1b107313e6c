#include "common/mesh/hex/re2_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <sstream>

#include "common/base/text.h"

namespace tercet {
namespace {

constexpr std::array<std::size_t, 6> face_of_nek_face{2, 1, 3, 0, 4, 5};

// The corners, from 1, between which each edge runs.
constexpr std::array<std::array<std::size_t, 2>, 12> nek_edges{{{1, 2},
                                                                {2, 3},
                                                                {3, 4},
                                                                {4, 1},
                                                                {5, 6},
                                                                {6, 7},
                                                                {7, 8},
                                                                {8, 5},
                                                                {1, 5},
                                                                {2, 6},
                                                                {3, 7},
                                                                {4, 8}}};

// Two opposite corners, from 1, of each face.
constexpr std::array<std::array<std::size_t, 2>, 6> nek_face_diagonals{
    {{1, 6}, {2, 7}, {3, 8}, {4, 5}, {1, 3}, {5, 7}}};

bool is_whole_between(double value, double least, double most) {
  return value >= least && value <= most && value == std::floor(value);
}

// gmsh2nek, exo2nek and cgns2nek give every boundary one code, and a number.
bool is_numbered(const std::string& code) {
  return code == "MSH" || code == "EXO" || code == "CGN";
}

class Re2Parser {
 public:
  Re2Parser(std::string_view bytes, const std::string& name) : rest_(bytes) {
    file_.name = name;
    file_.is_nek_file = true;
  }

  HexFile parse(const HexFileRequest& request) && {
    read_header();
    if (fluid_count_ < element_count_ && !request.drops_solids) {
      file_.refuse(fmt::format(
          "{} of its elements are solid, and there is no conduction in solids. To solve the fluid "
          "alone, give mesh.ignore = \"solids\"",
          element_count_ - fluid_count_));
    }
    read_elements();
    read_curves();
    if (dimension_ == 2) file_.shapes.extrude(request.depth);
    read_boundaries(request.has_scalar);
    file_.finder = FaceFinder(merge_corners(file_.shapes));
    return std::move(file_);
  }

 private:
  // Of a curve or a boundary.
  struct Record {
    std::size_t element = 0, side = 0;  // from 0
    std::array<double, 5> p{};
    std::string code;
  };
  using Records = std::map<std::size_t, Record>;  // by face

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) file_.refuse("the file ends early: it is truncated");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  [[nodiscard]] T decode(std::string_view bytes) const {
    std::array<char, sizeof(T)> raw{};
    bytes.copy(raw.data(), raw.size());
    if (is_swapped_) std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
  }

  double real() { return word_ == 4 ? decode<float>(take(4)) : decode<double>(take(8)); }
  double integer() { return word_ == 4 ? decode<std::int32_t>(take(4)) : real(); }

  // Returns a count, if the rest of the file could hold that many items.
  [[nodiscard]] std::size_t plausible(double count, std::size_t words_each,
                                      std::string_view items) const {
    const std::size_t most = rest_.size() / (words_each * word_);
    if (!is_whole_between(count, 0, static_cast<double>(most))) {
      file_.refuse(
          fmt::format("the file counts {} {}, which the rest of it cannot hold: the count is wrong "
                      "or the file is truncated",
                      count, items));
    }
    return static_cast<std::size_t>(count);
  }

  void read_header() {
    const std::string header(take(80));
    const std::string version = header.substr(0, 5);
    if (version < "#v001" || version > "#v004") {
      file_.refuse(
          fmt::format(".re2 version {} is not supported, only #v001 to #v004", quote(version)));
    }
    word_ = version == "#v001" ? 4 : 8;
    std::istringstream fields(version == "#v004"
                                  ? header.substr(5)
                                  : fmt::format("{} {} {}", header.substr(5, 9),
                                                header.substr(14, 3), header.substr(17, 9)));
    Index all = 0;
    Index fluid = 0;
    fields >> all >> dimension_ >> fluid;
    if (!fields || (dimension_ != 2 && dimension_ != 3) || fluid < 1 || fluid > all) {
      file_.refuse(
          fmt::format("the header {} must give the number of elements, a dimension of 2 or 3, and "
                      "the number of fluid elements",
                      quote(trimmed(header))));
    }
    const std::string_view marker = take(4);
    const auto is_marker = [&] { return std::abs(decode<float>(marker) - 6.54321F) < 1e-5F; };
    is_swapped_ = !is_marker();
    if (!is_marker())
      file_.refuse("the number 6.54321 does not follow the header: the file is damaged");
    element_count_ = plausible(static_cast<double>(all), element_words(), "elements");
    fluid_count_ = static_cast<std::size_t>(fluid);
    if (fluid_count_ > HexFile::most_elements) file_.refuse("the mesh has too many elements");
  }

  [[nodiscard]] std::size_t corner_count() const { return std::size_t{1} << dimension_; }
  [[nodiscard]] std::size_t element_words() const { return 1 + dimension_ * corner_count(); }

  [[noreturn]] void refuse(std::size_t element, std::string_view cause) const {
    file_.refuse(fmt::format("element {} {}", element + 1, cause));
  }

  void read_elements() {
    file_.shapes.corners.resize(fluid_count_);
    file_.tags.resize(fluid_count_);
    std::iota(file_.tags.begin(), file_.tags.end(), 1);
    for (std::size_t element = 0; element < fluid_count_; ++element) {
      std::array<Point, 8>& x = file_.shapes.corners[element];
      take(word_);  // the group
      for (std::size_t d = 0; d < dimension_; ++d) {
        for (std::size_t k = 0; k < corner_count(); ++k) x[corner_of_file_corner[k]][d] = real();
      }
      for (const Point& corner : x) {
        if (!std::isfinite(dot(corner, corner)))
          refuse(element, "has a coordinate that is not finite");
      }
    }
    take((element_count_ - fluid_count_) * element_words() * word_);
  }

  // Reads a count and that many records, and visits those of the fluid.
  template <class Visit>
  void read_records(std::string_view kind, std::size_t sides, std::size_t letters,
                    const Visit& visit) {
    const bool has_int_partner = kind == "boundary" && word_ == 4 && element_count_ >= 1'000'000;
    for (auto left = plausible(integer(), 8, fmt::format("{} records", kind)); left > 0; --left) {
      const double element = integer();
      const double side = integer();
      if (!is_whole_between(element, 1, static_cast<double>(element_count_)) ||
          !is_whole_between(side, 1, static_cast<double>(sides))) {
        file_.refuse(fmt::format(
            "a {} record is for side {} of element {}, which is out of range: there are {} of {} "
            "sides",
            kind, side, element, count_of(static_cast<long>(element_count_), "element"), sides));
      }
      Record record{static_cast<std::size_t>(element) - 1,
                    static_cast<std::size_t>(side) - 1,
                    {has_int_partner ? integer() : real(), real(), real(), real(), real()}};
      const std::string_view code = take(word_).substr(0, letters);
      record.code = trimmed(code.substr(0, code.find('\0')));
      if (!std::ranges::all_of(record.code,
                               [](char letter) { return letter >= ' ' && letter <= '~'; })) {
        refuse(record.element,
               fmt::format("has a {} code that is not text: the file is damaged", kind));
      }
      if (record.element < fluid_count_) visit(record);
    }
  }

  [[nodiscard]] HexCurve curve_of(const Record& record) const {
    const auto fail = [&](std::string_view cause) {
      refuse(record.element, fmt::format("has the curve {} on side {}, {}", quote(record.code),
                                         record.side + 1, cause));
    };
    const auto [p1, p2, p3, p4, p5] = record.p;
    HexCurve curve{.element = static_cast<std::uint32_t>(record.element)};
    std::array<std::size_t, 2> ends = nek_edges[record.side];
    if (record.code == "m") {
      curve.point = {p1, p2, dimension_ == 3 ? p3 : 0};
    } else if (record.code == "s") {
      if (dimension_ == 2 || record.side >= 6) fail("but a sphere needs a face of a 3D element");
      if (p4 <= 0) fail("whose radius must be positive");
      ends = nek_face_diagonals[record.side];
      curve = {{p1, p2, p3}, p4, curve.element, HexCurve::Kind::sphere};
    } else if (record.code == "C") {
      if (record.side >= 8) fail("but an arc must be on one of the edges 1 to 8");
      const std::size_t from = corner_of_file_corner[ends[0] - 1];
      const std::size_t to = corner_of_file_corner[ends[1] - 1];
      const std::array<Point, 8>& x = file_.shapes.corners[record.element];
      const double chord = norm({x[to][0] - x[from][0], x[to][1] - x[from][1], 0});
      if (2 * std::abs(p1) < chord) {
        fail(fmt::format("whose radius {:.6g} is too small for a chord of {:.6g}", p1, chord));
      }
      curve = {{}, from < to ? p1 : -p1, curve.element, HexCurve::Kind::arc};
    } else {
      fail("and only m, s and C are supported");
    }
    if (!std::isfinite(dot(curve.point, curve.point) + curve.radius))
      fail("with a number that is not finite");
    curve.site = static_cast<std::uint8_t>(site_between(ends[0], ends[1]));
    return curve;
  }

  // A later record replaces an earlier one for the same side.
  void read_curves() {
    std::map<std::size_t, HexCurve> by_side;
    read_records("curve", dimension_ == 2 ? 4 : 12, 1, [&](const Record& record) {
      if (!record.code.empty()) by_side[12 * record.element + record.side] = curve_of(record);
    });
    file_.shapes.curves.reserve(by_side.size());
    for (const auto& [side, curve] : by_side) file_.shapes.curves.push_back(curve);
  }

  // Leaves out inner faces.
  Records read_field() {
    Records records;
    read_records("boundary", 2 * dimension_, 3, [&](const Record& record) {
      if (record.code.empty() || record.code == "E") return;
      records[6 * record.element + face_of_nek_face[record.side]] = record;
    });
    return records;
  }

  void read_boundaries(bool has_scalar) {
    Records velocity = rest_.empty() ? Records() : read_field();
    Records scalar = rest_.size() < word_ ? Records() : read_field();
    while (rest_.size() >= word_) take(plausible(integer(), 8, "boundary records") * 8 * word_);
    const bool is_for_conduction = velocity.empty();
    if (is_for_conduction) velocity = scalar;
    if (!has_scalar) scalar.clear();
    for (const auto& [face, record] : scalar) {
      const auto [other, is_new] = velocity.try_emplace(face, record);
      if (is_new) other->second.code = "E";  // a face that only the scalar has
      if ((record.code == "P") == (other->second.code == "P")) continue;
      refuse(record.element, fmt::format("has face {} periodic for only one of the velocity and "
                                         "the scalar",
                                         record.side + 1));
    }
    for (const auto& [face, record] : velocity) {
      if (record.code == "P") {
        file_.periodic_faces.emplace_back(face, partner_of(record, velocity));
        continue;
      }
      const std::string code = scalar.contains(face) ? scalar.at(face).code : "";
      const std::string name = name_of(record, is_for_conduction ? "" : code);
      file_.named_faces[name].push_back(face);
      if (!code.empty() && !is_numbered(code)) file_.scalar_codes[name] = code;
    }
  }

  [[nodiscard]] std::size_t partner_of(const Record& record, const Records& all) const {
    const double element = record.p[0];
    const double side = record.p[1];
    const auto fail = [&](std::string_view cause) {
      refuse(record.element, fmt::format("has face {} periodic with face {} of element {}, {}",
                                         record.side + 1, side, element, cause));
    };
    if (!is_whole_between(element, 1, static_cast<double>(fluid_count_)) ||
        !is_whole_between(side, 1, static_cast<double>(2 * dimension_))) {
      fail("which the fluid lacks");
    }
    const std::size_t partner = 6 * (static_cast<std::size_t>(element) - 1) +
                                face_of_nek_face[static_cast<std::size_t>(side) - 1];
    if (const auto found = all.find(partner); found != all.end() && found->second.code != "P") {
      fail("whose code is " + quote(found->second.code));
    }
    return partner;
  }

  [[nodiscard]] std::string name_of(const Record& record, const std::string& scalar_code) const {
    if (!is_numbered(record.code)) {
      return scalar_code.empty() ? record.code : record.code + "_" + scalar_code;
    }
    const double number = record.p[4];
    if (!is_whole_between(number, 0, std::numeric_limits<int>::max())) {
      refuse(record.element, fmt::format("has face {} on boundary {}, which is not a whole number",
                                         record.side + 1, number));
    }
    return std::to_string(static_cast<int>(number));
  }

  std::string_view rest_;
  HexFile file_;
  bool is_swapped_ = false;
  std::size_t word_ = 0;  // in bytes
  std::size_t dimension_ = 0;
  std::size_t element_count_ = 0;
  std::size_t fluid_count_ = 0;
};

}  // namespace

HexFile parse_re2(std::string_view bytes, const std::string& name, const HexFileRequest& request) {
  return Re2Parser(bytes, name).parse(request);
}

}  // namespace tercet
