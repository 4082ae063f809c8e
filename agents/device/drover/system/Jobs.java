package drover.system;

import android.app.IServiceConnection;
import android.app.job.*;
import android.content.*;
import android.os.*;
import drover.process.*;
import drover.system.Binders.Serves;
import java.lang.reflect.Proxy;
import java.util.*;

/**
 * The job scheduler. The phone is offline, in use and not charging, so jobs that need otherwise wait for their
 * deadline.
 */
@Serves("IJobScheduler")
public final class Jobs {
    private final Phone phone;
    private final Map<Integer, Job> jobs = new TreeMap<>();

    Jobs(Phone phone) {
        this.phone = phone;
    }

    public int schedule(JobInfo info) {
        if (phone.packages.getServiceInfo(info.getService()) == null) {
            throw Art.asOnPhone(new IllegalArgumentException("No such service " + info.getService()));
        }
        cancel(info.getId());
        Job job = new Job(info);
        jobs.put(info.getId(), job);
        boolean isHeldBack = info.getRequiredNetwork() != null
                || info.isRequireCharging()
                || info.isRequireDeviceIdle()
                || info.getTriggerContentUris() != null;
        if (!isHeldBack) phone.after(info.getMinLatencyMillis(), job::start);
        else if (info.hasLateConstraint() && !info.isPeriodic())
            phone.after(info.getMaxExecutionDelayMillis(), job::start);
        return JobScheduler.RESULT_SUCCESS;
    }

    public int enqueue(JobInfo info, JobWorkItem work) {
        if (!jobs.containsKey(info.getId())) schedule(info);
        jobs.get(info.getId()).work.add(Binders.copy(work, JobWorkItem.CREATOR));
        return JobScheduler.RESULT_SUCCESS;
    }

    public void cancel(int id) {
        Job job = jobs.remove(id);
        if (job != null) phone.services.unbindService(job.connection);
    }

    public void cancelAll() {
        List.copyOf(jobs.keySet()).forEach(this::cancel);
    }

    public JobInfo getPendingJob(int id) {
        return jobs.containsKey(id) ? jobs.get(id).info : null;
    }

    public Object getAllPendingJobs() {
        List<JobInfo> infos =
                new ArrayList<>(jobs.values().stream().map(job -> job.info).toList());
        // From Android 14 they come by namespace.
        return Build.VERSION.SDK_INT >= 34
                ? new HashMap<>(Collections.singletonMap(null, Binders.slice(infos)))
                : infos;
    }

    public List<JobInfo> getAllPendingJobsInNamespace() {
        return jobs.values().stream().map(job -> job.info).toList();
    }

    private final class Job {
        final JobInfo info;
        final Queue<JobWorkItem> work = new ArrayDeque<>();
        final IServiceConnection connection = new IServiceConnection.Stub() {
            @Override
            public void connected(ComponentName name, IBinder service, boolean isDead) {
                if (service != null) run(IJobService.Stub.asInterface(service));
            }
        };

        Job(JobInfo info) {
            this.info = info;
        }

        void start() {
            if (jobs.get(info.getId()) != this) return;
            phone.services.bindService(
                    new Intent().setComponent(info.getService()), null, connection, Context.BIND_AUTO_CREATE);
        }

        void run(IJobService service) {
            Binder callback = new Binder();
            callback.attachInterface(
                    (IInterface) Proxy.newProxyInstance(
                            Jobs.class.getClassLoader(), new Class<?>[] {IJobCallback.class},
                            (proxy, method, arguments) -> answer(method, arguments)),
                    IJobCallback.class.getName());
            Reflect.call(
                    service,
                    "startJob",
                    Reflect.make(
                            JobParameters.class, "jobId", info.getId(), "callback", callback,
                            "extras", info.getExtras(), "transientExtras", info.getTransientExtras()));
        }

        Object answer(java.lang.reflect.Method method, Object[] arguments) {
            String call = method.getName();
            boolean isOver = call.equals("jobFinished")
                    || call.equals("dequeueWork") && work.isEmpty()
                    || call.equals("acknowledgeStartMessage") && arguments[1].equals(false);
            if (isOver && jobs.get(info.getId()) == this) {
                if (info.isPeriodic()) phone.after(info.getIntervalMillis(), this::start);
                else jobs.remove(info.getId());
                phone.services.unbindService(connection);
            }
            return call.equals("dequeueWork")
                    ? work.poll()
                    : call.equals("completeWork") ? true : Reflect.zero(method.getReturnType());
        }
    }
}
