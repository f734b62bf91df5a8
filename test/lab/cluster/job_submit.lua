-- As at NERSC, the interactive queue refuses batch jobs.
function slurm_job_submit(job, partitions, user)
  if job.partition == 'interactive' and job.script ~= nil then
    slurm.log_user('Cannot submit batch jobs to interactive')
    return slurm.ERROR
  end
  return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, user)
  return slurm.SUCCESS
end
