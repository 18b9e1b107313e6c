"""A ReFrame site configuration for Slurm: reframe -C reframe_site.py -c reframe_tercet.py ..."""

site_configuration = {
    "systems": [
        {
            "name": "cluster",
            "hostnames": [".*"],
            "partitions": [
                {
                    "name": "compute",
                    "scheduler": "squeue",  # unlike "slurm", it needs no accounting
                    "launcher": "srun",
                    "access": [],  # such as "--partition=gpu" and "--account=NAME"
                    "environs": ["builtin"],
                    "env_vars": [["SLURM_MPI_TYPE", "${SLURM_MPI_TYPE:-pmix}"]],
                    "resources": [{"name": "gpu", "options": ["--gpus-per-node={gpus_per_node}"]}],
                }
            ],
        }
    ]
}
