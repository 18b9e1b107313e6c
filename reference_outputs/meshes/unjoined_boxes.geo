// Two boxes that touch but share no node. Meshed by Gmsh 4.8.4 with `gmsh -3`.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {0, 0, 1, 1, 1, 1};
Mesh.MeshSizeMin = 1;
Physical Surface("inlet") = {5};
Physical Surface("outlet") = {12};
Physical Surface("wall") = {1:4, 6:11};
Physical Volume("fluid") = {1, 2};
