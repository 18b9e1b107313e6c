#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/fuzz/readers.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

using tercet::vms::Waveform;

const std::string rows = "0 -1\n0.25 -3\n1 -1\n";

Waveform waveform_of(const std::string& text) {
  Waveform waveform(text, "in.flow");
  waveform.negate();
  return waveform;
}

TEST(Waveform, InterpolatesAndRepeats) {
  const Waveform waveform = waveform_of(rows);
  EXPECT_EQ(waveform(0.125), 2);
  EXPECT_EQ(waveform(7.625), 2);
  EXPECT_EQ(waveform.period(), 1);
  EXPECT_EQ(waveform.mean(), 2);
  EXPECT_EQ(waveform.peak(), 3);
}

// A triangle wave of height 1 has the harmonics -4 cos(k omega t)/(k pi)^2, for odd k.
TEST(Waveform, IsSmoothedToItsFourierSeries) {
  Waveform triangle = waveform_of("2 0\n2.25 -0.25\n3 -1\n4 0\n");
  triangle.smooth(3);
  constexpr double pi = std::numbers::pi;
  for (const double time : {0.0, 0.3, 7.1})
    EXPECT_NEAR(triangle(time),
                0.5 - 4 / (pi * pi) * (std::cos(pi * time) + std::cos(3 * pi * time) / 9), 1e-12);
  triangle.smooth(0);
  EXPECT_EQ(triangle(0.5), 0.5);
}

TEST(Waveform, GetsTheHarmonicsThatItsRowsNeed) {
  for (const double width : {0.2, 0.02, 0.005}) {
    std::string text;
    for (int k = 0; k <= 800; ++k)
      text += fmt::format("{} {}\n", k / 800.0, -std::exp(-std::pow((k / 800.0 - 0.5) / width, 2)));
    Waveform peak = waveform_of(text);
    EXPECT_TRUE(peak.smooth_closely());
    EXPECT_NEAR(peak(0.5), 1, 0.02) << width;
    EXPECT_LE(peak.mode_count(), std::max(16.0, 0.7 / width));
  }
}

TEST(Waveform, ReadsAFileAsPeopleSaveIt) {
  for (const std::string& text :
       {"3 2\n" + rows, "Patient 12\n" + rows, "Patient 12\n3 2\n" + rows, "% time flow\n" + rows,
        "\u00c9coulement 2\n" + rows, "\u6642\u9593,\u6d41\u91cf\n" + rows,
        replaced(rows, "\n", "\r"), "# flow\n\n" + rows + "\n", "\xef\xbb\xbf" + rows,
        replaced(rows, "\n", "\r\n"), replaced(rows, " ", "\t"),
        "time,flow\n" + replaced(rows, " ", ","), rows.substr(0, rows.size() - 1),
        replaced(rows, "0.25", "2.5E-01"), std::string("0,-1,80\n0.25,-3,120\n1,-1,80\n"),
        std::string(
            "Row;P (mmHg);Time (s);Q (ml/s);Note\n1;80;0;-1;\n2;;0.25;-3;peak, late\n3;80;1;-1\n"),
        std::string(",time,flow\n0,0,-1\n1,0.25,-3\n2,1,-1\n")}) {
    EXPECT_EQ(waveform_of(text), waveform_of(rows)) << text;
  }
}

TEST(Waveform, NamesTheLineOfAFault) {
  const auto expect_refused = [](const std::string& text, const char* message) {
    EXPECT_THAT([&] { waveform_of(text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  };
  expect_refused("0 1\n1 2\n1 3\n", "in.flow:3: times must increase");
  expect_refused("4 2\n" + rows, "it should count 3 rows");
  expect_refused("0 1\n0,5 2\n", "in.flow:2: expected a time and a flow rate");
  expect_refused("0;1\n0,5;2\n", "in.flow:2: expected a time and a flow rate");
  expect_refused("0,1\n0,5,2\n1,1\n", "in.flow:2: this row has more cells");
  expect_refused("0 1\n1 nan\n", "in.flow:2: 'nan' is not a finite number");
  expect_refused("t,q\nn/a,1\n0.5,2\n1,1\n", "in.flow:2: the time is not a number");
  expect_refused("0,1\n#DIV/0!,2\n2,1\n", "in.flow:2: '#DIV/0!' is not a finite number");
  expect_refused("\xff\xfe" + rows, "UTF-16");
  expect_refused("0 1\n", "at least two rows");
}

TEST(Waveform, SurvivesDamage) {
  EXPECT_TRUE(rc::check([] { RC_ASSERT(survives_waveform(with_random_damage("3 2\n" + rows))); }));
}

}  // namespace
}  // namespace tercet::testing
