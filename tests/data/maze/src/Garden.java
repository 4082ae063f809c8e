package test.maze;

import android.app.*;
import android.os.*;
import android.view.*;

/** Has nothing to do with the crash. It is in the second DEX file. */
@SuppressWarnings("deprecation")
public class Garden extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.garden);
        if (state == null) getFragmentManager().beginTransaction().add(R.id.plot, new Bed()).commit();
    }

    public static class Bed extends Fragment {
        @Override
        public View onCreateView(LayoutInflater inflater, ViewGroup parent, Bundle state) {
            View bed = inflater.inflate(R.layout.bed, parent, false);
            bed.findViewById(R.id.water).setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    new Watering().execute();
                }
            });
            bed.findViewById(R.id.weed).setOnLongClickListener(new View.OnLongClickListener() {
                @Override
                public boolean onLongClick(View view) {
                    try {
                        return view.getTag().equals(7L);
                    } catch (RuntimeException e) {
                        return false;
                    }
                }
            });
            bed.findViewById(R.id.leave).setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    getActivity().finish();
                }
            });
            return bed;
        }
    }

    static class Watering extends AsyncTask<Void, Void, Long> {
        @Override
        protected Long doInBackground(Void... none) {
            return pour(3L, 4.5);
        }

        static long pour(long cans, double litres) {
            return cans > 2 ? (long) litres : cans;
        }
    }
}
