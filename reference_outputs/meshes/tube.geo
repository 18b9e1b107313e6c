// One mesh in the forms that Gmsh 4.8.4 writes, each by `gmsh -3 tube.geo -o tube_NAME.msh` with:
//   41                     -format msh41
//   40                     -format msh40
//   22_parametric          -format msh22 -save_parametric
//   41_parametric          -format msh41 -save_parametric
//   22_partitioned         -format msh22 -part 3
//   41_partitioned_binary  -format msh41 -part 3 -part_ghosts -bin
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 1, 0.5};
Mesh.MeshSizeMin = 0.45;
Mesh.MeshSizeMax = 0.45;
Physical Surface("inlet") = {3};
Physical Surface("outlet") = {2};
Physical Surface("wall") = {1};
Physical Volume("fluid") = {1};
