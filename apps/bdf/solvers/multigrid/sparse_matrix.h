// A sparse matrix on the host, stored by rows.
#pragma once

#include <vector>

namespace tercet::bdf {

struct SparseMatrix {
  struct Entry {
    int column = 0;
    double value = 0;
  };

  int column_count = 0;
  std::vector<std::vector<Entry>> rows;  // each in order of column
};

}  // namespace tercet::bdf
