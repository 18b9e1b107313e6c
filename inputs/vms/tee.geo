// A duct of unit square section, 2 long, that joins the middle of a like one, 3 long.
//   gmsh -3 tee.geo -format msh41 -bin -o tee.msh
SetFactory("OpenCASCADE");
Box(1) = {-0.5, -0.5, 0, 1, 1, 2};
Box(2) = {-1.5, -0.5, 2, 3, 1, 1};
BooleanUnion(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
inlet[] = Surface In BoundingBox{-1, -1, -0.1, 1, 1, 0.1};
left[] = Surface In BoundingBox{-1.6, -1, 1, -1.4, 1, 4};
right[] = Surface In BoundingBox{1.4, -1, 1, 1.6, 1, 4};
wall[] = Surface{:};
wall[] -= {inlet[], left[], right[]};
Physical Surface("inlet") = inlet[];
Physical Surface("left") = left[];
Physical Surface("right") = right[];
Physical Surface("wall") = wall[];
Physical Volume("fluid") = {3};
Mesh.MeshSizeMax = 0.22;
Mesh.OptimizeThreshold = 0.5;
